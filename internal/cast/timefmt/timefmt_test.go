package timefmt

import (
	"testing"
	"time"
)

func mustCompile(t *testing.T, pattern string) *Pattern {
	t.Helper()
	p, err := Compile(pattern)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAppend(t *testing.T) {
	at := time.Date(2024, 3, 4, 0, 5, 6, 7000, time.FixedZone("", -19800))
	for pattern, want := range map[string]string{
		"%Y-%m-%d %H:%M:%S.%f%z": "2024-03-04 00:05:06.000007-05:30",
		"%a %A %b %B":            "Mon Monday Mar March",
		"%-d/%-m/%y %j %-j":      "4/3/24 064 64",
		"%I %p, 100%% på":        "12 AM, 100% på",
	} {
		if got := string(mustCompile(t, pattern).Append(nil, at)); got != want {
			t.Errorf("%s gives %s, want %s", pattern, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	for _, tt := range []struct{ pattern, text, want string }{
		{"%Y%m%d", " 20240314 ", "2024-03-14T00:00:00Z"},
		{"%a %d %B %y", "mon  4 MARCH 68", "2068-03-04T00:00:00Z"},
		{"%y", "69", "1969-01-01T00:00:00Z"},
		{"%I:%M %p", "12:05 am", "1900-01-01T00:05:00Z"},
		{"%I %p", "1 PM", "1900-01-01T13:00:00Z"},
		{"%S.%f", "5.12", "1900-01-01T00:00:05.12Z"},
		{"%Y %j", "2024 60", "2024-02-29T00:00:00Z"},
		{"%Y %H%z", "2024 00+05:30", "2023-12-31T18:30:00Z"},
		{"%Y %j", "2023 366", ""},
		{"%d.%m.%Y", "1.3.24", ""},
		{"%d.%m.%Y", "30.2.2024", ""},
		{"%Y %m", "20241", ""},
		{"%Y", "2024 x", ""},
		{"%H", "24", ""},
		{"%H %p", "13 pm", ""},
		{"%b", "Mai", ""},
	} {
		got := ""
		if micros, offset, ok := mustCompile(t, tt.pattern).Parse(tt.text); ok {
			got = time.UnixMicro(micros - offset).UTC().Format(time.RFC3339Nano)
		}
		if got != tt.want {
			t.Errorf("%q by %q = %q, want %q", tt.text, tt.pattern, got, tt.want)
		}
	}
}

func TestUnknownDirectivesAreRefused(t *testing.T) {
	for _, pattern := range []string{"%", "%-", "%Q", "%-B", "%å"} {
		if _, err := Compile(pattern); err == nil {
			t.Errorf("%q was accepted", pattern)
		}
	}
}
