package secret

import (
	"strings"
	"testing"

	"github.com/gander-geo/gander/internal/diag"
)

func TestMask(t *testing.T) {
	for text, want := range map[string]string{
		"postgresql://ann:hunter2@db/gis: refused":                 "postgresql://ann:***@db/gis: refused",
		"postgresql://ann:p@ss#1@db:5432/gis":                      "postgresql://ann:***@db:5432/gis",
		"postgresql://ann:a/b@db/gis":                              "postgresql://ann:***@db/gis",
		"postgresql://:hunter2@db":                                 "postgresql://:***@db",
		"https://h:8080/users/ann@example.org":                     "https://h:8080/users/ann@example.org",
		"host=db password=hunter2 dbname=gis":                      "host=db password=*** dbname=gis",
		`host=db password = 'a b\' c' dbname=gis`:                  "host=db password = *** dbname=gis",
		"PG:password=hunter2: refused":                             "PG:password=***: refused",
		"https://h/a.csv?apiKey=K1&f=json&X-Amz-Signature=S2: 404": "https://h/a.csv?apiKey=***&f=json&X-Amz-Signature=***: 404",
		`{uri: "https://h/a?password=P&n=1", id: a}`:               `{uri: "https://h/a?password=***&n=1", id: a}`,
		"uri: https://h/a?token=${TOKEN}":                          "uri: https://h/a?token=${TOKEN}",
		"uri: postgresql://ann:${PW}@db":                           "uri: postgresql://ann:${PW}@db",
		"where: key=1 AND token=2":                                 "where: key=1 AND token=2",
	} {
		if got := Mask(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestSetHidesItsValues(t *testing.T) {
	var s Set
	s.Add("a b&c/long")
	s.Add("42")
	s.Add("")
	s.AddHeader("Bearer tok-123456")
	s.AddFrom("https://h/?key=abcdefgh")
	got := s.Mask("a b&c/long a+b%26c%2Flong 42 1428 bad tok-123456, and xabcdefghx")
	if want := "*** *** *** 1428 bad ***, and x***x"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAddFile(t *testing.T) {
	for _, file := range []string{
		"sources:\n- id: keep\n  headers: {X-Auth: hush-hush, Other: '${keep}'}",
		"x-h: &h {X-Auth: hush-hush}\nsources:\n- {id: keep, headers: *h}",
		"x-h: &h {X-Auth: hush-hush}\nsources:\n- {id: keep, headers: {<<: [*h]}}",
		"steps:\n- params: {api_key: hush-hush, q: keep}",
		"sources:\n- headers:\n    X-Auth: hush-hush\n  id: keep\n  broken: [",
	} {
		var s Set
		s.AddFile([]byte(file))
		if got, want := s.Mask(file), strings.ReplaceAll(file, "hush-hush", Hidden); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestMaskedPositionStaysOnItsText(t *testing.T) {
	line := "{uri: 'http://å:long-password@h', layr: x}"
	d := (&Set{}).MaskDiagnostic(&diag.Diagnostic{Position: diag.Position{Source: line, Column: 35, Width: 4}})
	if got := string([]rune(d.Source)[d.Column-1:][:d.Width]); got != "layr" || strings.Contains(d.Source, "long") {
		t.Errorf("points at %q in %s", got, d.Source)
	}
}
