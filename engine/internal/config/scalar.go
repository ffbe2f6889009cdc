package config

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/diag"
)

// setScalar reads text as the target's kind, whatever YAML would take it for.
func setScalar(target reflect.Value, text string, key Key) error {
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return setScalar(target.Elem(), text, key)
	case reflect.String:
		if key.Trim {
			text = strings.TrimSpace(text)
		}
		if len(key.Enum) > 0 && !slices.Contains(key.Enum, text) && (text != "" || !key.Trim) {
			return diag.Errorf("%s cannot be %q", key.Name, text).
				Hintf("use one of: %s", strings.Join(key.Enum, " ")).Suggest(text, key.Enum)
		}
		target.SetString(text)
	case reflect.Bool:
		flag, ok := ParseBool(text)
		if !ok {
			return diag.Errorf("%s must be true or false, not %q", key.Name, text)
		}
		target.SetBool(flag)
	default:
		return setNumber(target, text, key)
	}
	return nil
}

// ParseBool reads the spellings of true and false that a pipeline file may use.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

func setNumber(target reflect.Value, text string, key Key) error {
	const largestExact = 1 << 53
	number, ok := parseNumber(strings.TrimSpace(text))
	if !ok {
		problem := diag.Errorf("%s must be a number, not %q", key.Name, text)
		if strings.Contains(text, ",") {
			return problem.Hintf("write it with a decimal point, and no separators")
		}
		return problem
	}
	limit := func(text string) float64 {
		value, _ := parseNumber(text) // NaN, which fails no test, if there is no limit
		return value
	}
	switch {
	case number < limit(key.Min):
		return diag.Errorf("%s must be at least %s, not %s", key.Name, key.Min, text)
	case number <= limit(key.Above):
		return diag.Errorf("%s must be greater than %s, not %s", key.Name, key.Above, text)
	case number > limit(key.Max):
		return diag.Errorf("%s must be at most %s, not %s", key.Name, key.Max, text)
	case target.CanFloat():
		target.SetFloat(number)
	case number != math.Trunc(number) || math.Abs(number) > largestExact:
		return diag.Errorf("%s must be a whole number of at most 15 digits, not %s", key.Name, text)
	default:
		target.SetInt(int64(number))
	}
	return nil
}

// parseNumber reads a finite number of YAML 1.2, in which 010 is ten.
func parseNumber(text string) (float64, bool) {
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0o") {
		whole, err := strconv.ParseInt(text, 0, 64)
		return float64(whole), err == nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !geom.IsFinite(number) {
		return math.NaN(), false
	}
	return number, true
}
