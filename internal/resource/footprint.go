package resource

import "reflect"

// recordBytes estimates the memory that one of the records takes, from a sample.
func recordBytes[T any](records []T) int {
	const samples = 64
	total, count := 0, min(len(records), samples)
	for i := range count {
		total += referredBytes(reflect.ValueOf(&records[i*len(records)/count]))
	}
	return total / max(count, 1)
}

// referredBytes adds up the memory that a value refers to. Decoded JSON has no cycles.
func referredBytes(v reflect.Value) (bytes int) {
	switch v.Kind() {
	case reflect.String:
		return allocated(v.Len())
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			return allocated(int(v.Elem().Type().Size())) + referredBytes(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			bytes += referredBytes(v.Field(i))
		}
	case reflect.Slice:
		bytes = allocated(v.Cap() * int(v.Type().Elem().Size()))
		for i := range v.Len() {
			bytes += referredBytes(v.Index(i))
		}
	case reflect.Map:
		return mapBytes(v)
	}
	return bytes
}

// mapBytes allows for a map's header, and for its slots coming in eights and being up to half empty.
func mapBytes(v reflect.Value) int {
	const header, group = 48, 8
	if v.IsNil() {
		return 0
	}
	slots := v.Len() * 2
	if v.Len() > 0 && v.Len() <= group {
		slots = group
	}
	bytes := header + allocated(slots*int(1+v.Type().Key().Size()+v.Type().Elem().Size()))
	for key, value := range v.Seq2() {
		bytes += referredBytes(key) + referredBytes(value)
	}
	return bytes
}

// allocated rounds a size up, about as the allocator does.
func allocated(bytes int) int { return (bytes + 15) &^ 15 }
