package form

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"decort-console/internal/i18n"
)

// A Number is an Input with a range.
type Number struct {
	*Input[int]
	word func(int) i18n.Message
}

// Default is the value of a field that the input does not mention.
func (n Number) Default(value int) Number { n.Input.Default(value); return n }

// Optional lets the field be empty, which gives 0.
func (n Number) Optional() Number { n.Input.Optional(); return n }

// Min sets the least value.
func (n Number) Min(least int) Number {
	n.Field.Type.Min = &least
	n.Must(func(v int) bool { return v >= least }, "Use at least %s.", n.word(least))
	return n
}

// Range sets the least and the greatest value.
func (n Number) Range(least, most int) Number {
	n.Field.Type.Min, n.Field.Type.Max = &least, &most
	n.Must(func(v int) bool { return v >= least && v <= most }, "Use a value from %s to %s.",
		n.word(least), n.word(most))
	return n
}

// Int declares a whole number.
func (f *Form) Int(into *int, name string, label i18n.Key) Number {
	return Number{Declare(f, into, name, label, NumberBox, ParseInt, strconv.Itoa), func(n int) i18n.Message {
		return i18n.Raw(n)
	}}
}

// Port declares a TCP or UDP port.
func (f *Form) Port(into *int, name string, label i18n.Key) Number {
	return f.Int(into, name, label).Range(1, 65535)
}

// Size declares an amount of memory, in MB. A bare number counts MB.
func (f *Form) Size(into *int, name string, label i18n.Key) Number {
	return Number{Declare(f, into, name, label, SizeBox, ParseMB, FormatMB).Unit("MB"), i18n.MB[int]}
}

// DiskSize declares an amount of storage, in GB. A bare number counts GB.
func (f *Form) DiskSize(into *int, name string, label i18n.Key) Number {
	return Number{Declare(f, into, name, label, SizeBox, ParseGB, FormatGB).Unit("GB"), i18n.GB[int]}
}

var (
	toRussianUnits   = strings.NewReplacer(" MB", " МБ", " GB", " ГБ")
	fromRussianUnits = strings.NewReplacer(" МБ", " MB", " ГБ", " GB")
)

// ValueIn is Value for a reader of that language. What was typed wrong stays as it was typed.
func (f *Field) ValueIn(lang i18n.Lang) string {
	if f.Control == SizeBox && lang == i18n.Russian && f.Error.IsZero() {
		return toRussianUnits.Replace(f.Value())
	}
	return f.Value()
}

var (
	// Commas part thousands for certain if there are two of them, or if a fraction follows after a dot.
	commaThousands = regexp.MustCompile(`^-?\d{1,3}(?:(?:,\d{3}){2,}|,\d{3}\.\d)`)
	// A spreadsheet may add a fraction of zeros.
	wholeNumber        = regexp.MustCompile(`^([-+]?(?:\d{1,3}(?:\pZ\d{3})+|\d+))(?:[.,]00?)?$`)
	thousandsOrDecimal = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
)

func withoutThousandsCommas(text string) string {
	return commaThousands.ReplaceAllStringFunc(text, func(number string) string {
		return strings.ReplaceAll(number, ",", "")
	})
}

// ParseInt reads a whole number, with or without separators between its thousands.
func ParseInt(text string) (int, error) {
	parts := wholeNumber.FindStringSubmatch(withoutThousandsCommas(strings.Replace(text, "−", "-", 1)))
	switch {
	case thousandsOrDecimal.MatchString(text):
		return 0, i18n.M("%s could mean thousands or a fraction. Write a whole number without the separator.", text)
	case parts == nil:
		return 0, i18n.M("Use a whole number.")
	}
	n, err := strconv.Atoi(strings.Join(strings.Fields(parts[1]), ""))
	if err != nil {
		return 0, i18n.M("This number is too large.")
	}
	return n, nil
}

const (
	oneByte  = 1.0 / (1 << 20)
	kilobyte = 1.0 / (1 << 10)
	megabyte = 1
	gigabyte = 1 << 10
	terabyte = 1 << 20
)

var (
	sizePattern = regexp.MustCompile(`^(\d{1,3}(?:\pZ\d{3})+|\d+)(?:[.,](\d+))?[\pZ\s]*(?:(\pL+)\.?)?$`)
	sizeUnits   = map[string]float64{
		"b": oneByte, "bytes": oneByte, "б": oneByte, "байт": oneByte,
		"k": kilobyte, "kb": kilobyte, "ki": kilobyte, "kib": kilobyte, "к": kilobyte, "кб": kilobyte, "киб": kilobyte,
		"кбайт": kilobyte, "мбайт": megabyte, "гбайт": gigabyte, "тбайт": terabyte,
		"m": megabyte, "mb": megabyte, "mi": megabyte, "mib": megabyte, "м": megabyte, "мб": megabyte, "миб": megabyte,
		"g": gigabyte, "gb": gigabyte, "gi": gigabyte, "gib": gigabyte, "г": gigabyte, "гб": gigabyte, "гиб": gigabyte,
		"t": terabyte, "tb": terabyte, "ti": terabyte, "tib": terabyte, "т": terabyte, "тб": terabyte, "тиб": terabyte,
	}
)

// ParseMB reads a size such as "4 GB", "1,5гб" or "4096" as whole megabytes.
func ParseMB(text string) (int, error) { return parseSize(text, megabyte, "MB") }

// ParseGB reads a size as whole gigabytes.
func ParseGB(text string) (int, error) { return parseSize(text, gigabyte, "GB") }

func parseSize(text string, base float64, baseName i18n.Key) (int, error) {
	parts := sizePattern.FindStringSubmatch(withoutThousandsCommas(strings.ToLower(text)))
	if parts == nil {
		return 0, i18n.M("Use a size such as 512 MB or 4 GB.")
	}
	whole, fraction := strings.Join(strings.Fields(parts[1]), ""), parts[2]
	unit, known := sizeUnits[parts[3]]
	if parts[3] == "" {
		unit = base
	} else if !known {
		return 0, i18n.M("%s is not a unit. Use MB, GB or TB.", parts[3])
	}
	if len(fraction) == 3 && len(whole) <= 3 && whole != "0" {
		return 0, i18n.M("%s could mean thousands or a fraction. Write it without the separator, or in a smaller unit.",
			text)
	}
	number, err := strconv.ParseFloat(whole+"."+fraction, 64)
	size := number * unit / base
	switch {
	case err != nil || size > math.MaxInt32:
		return 0, i18n.M("This size is too large.")
	case size != math.Trunc(size):
		return 0, i18n.M("This is not a whole number of %s.", baseName)
	}
	return int(size), nil
}

// FormatMB spells a size so that ParseMB reads it back exactly.
func FormatMB(mb int) string {
	if mb%gigabyte == 0 {
		return FormatGB(mb / gigabyte)
	}
	return strconv.Itoa(mb) + " MB"
}

// FormatGB spells a size so that ParseGB reads it back exactly.
func FormatGB(gb int) string { return strconv.Itoa(gb) + " GB" }
