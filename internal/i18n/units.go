package i18n

import (
	"math"
	"strconv"
)

// Number spells n with at most two decimals.
func Number(n float64) string {
	return strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64)
}

// ScaleMB gives a size in the unit that reads best. Units are binary: 1 GB is 1024 MB.
func ScaleMB(mb float64) (number string, unit Key) {
	switch size := math.Abs(mb); {
	case size >= 1<<20:
		return Number(mb / (1 << 20)), "TB"
	case size >= 1<<10 || size == 0:
		return Number(mb / (1 << 10)), "GB"
	}
	return Number(mb), "MB"
}

// MB words a size that is counted in megabytes, such as memory.
func MB[N int | float64](mb N) Message {
	number, unit := ScaleMB(float64(mb))
	return M("%s %s", number, unit)
}

// GB words a size that is counted in gigabytes, such as a disk.
func GB[N int | float64](gb N) Message { return MB(float64(gb) * 1024) }

// YesNo words a flag.
func YesNo(on bool) Message {
	if on {
		return M("Yes")
	}
	return M("No")
}
