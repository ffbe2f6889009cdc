package config

import (
	"reflect"
	"testing"
)

func TestTrimmedChoiceMayBeBlank(t *testing.T) {
	type keys struct {
		Loose  string `yaml:"loose,trim" enum:"min max"`
		Strict string `yaml:"strict" enum:"min max"`
	}
	for _, tt := range []struct {
		key        int
		text, want string
		fails      bool
	}{{0, " max ", "max", false}, {0, " ", "", false}, {0, " most ", "", true}, {1, " max ", "", true}, {1, "", "", true}} {
		var got string
		err := setScalar(reflect.ValueOf(&got).Elem(), tt.text, KeysOf(reflect.TypeFor[keys]())[tt.key])
		if got != tt.want || (err != nil) != tt.fails {
			t.Errorf("%+v: got %q and error %v", tt, got, err)
		}
	}
}
