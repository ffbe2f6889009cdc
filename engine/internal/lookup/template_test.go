package lookup

import (
	"fmt"
	"strings"
	"testing"
)

func TestTemplates(t *testing.T) {
	const value, encoded = "a b/ø?&=#@:%41+-_.~", "a%20b%2F%C3%B8%3F%26%3D%23%40%3A%2541%2B-_.~"
	for _, tt := range []struct{ text, parameters, want string }{
		{"http://h/{x}/{y}", "", "http://h/V/V"},
		{"http://h/på vei/100%/%2F?j={{{x}}}&a=[1,2]", "", "http://h/p%C3%A5%20vei/100%25/%2F?j=%7BV%7D&a=[1,2]"},
		{"http://h", "z a", "http://h?z=V&a=V"},
		{"http://h/?k={x}#top", "a[] b&c", "http://h/?k=V&a[]=V&b%26c=V"},
		{"http://h/?", "q", "http://h/?q=V"},
		{"https://{x}.example.com:8443/", "", "https://V.example.com:8443/"},
		{"https://{x}:{y}@h/", "", "https://V:V@h/"},
		{"http://h/{}", "", "empty placeholder"},
		{"http://h/{x", "", "a { without its pair"},
		{"http://h/x}", "", "a } without its pair"},
		{"{x}", "", "must start with http"},
		{"file:///{x}", "", "must start with http"},
		{"https://api.example.com{x}", "", "another host"},
		{"https://{x}example.com/", "", "another host"},
		{"https://a.example.com:{x}/", "", "another host"},
		{"https://me@{x}/", "", "another host"},
		{"https://{x}.0.0.1/", "", "another host"},
	} {
		template, err := ParseTemplate(tt.text, strings.Fields(tt.parameters))
		if err != nil {
			if !strings.Contains(err.Error(), tt.want) {
				t.Errorf("%s: %v, want %s", tt.text, err, tt.want)
			}
			continue
		}
		if got := string(template.Append(nil, func(int) string { return value })); got != strings.ReplaceAll(tt.want, "V", encoded) {
			t.Errorf("%s gives %s, want %s", tt.text, got, tt.want)
		}
	}
}

func TestPicking(t *testing.T) {
	const body = "\ufeff" + `{"none": [], "r": {"list": [{"s": "\u00e6\"", "e": "", "n": 1.50, "big": 12345678901234567890, "t": true, "z": null,
		"o": {"0": [ 1.50, "\u00e6", {} ], "b": null}}, {"s": "second"}]}}`
	for _, tt := range []struct{ body, records, fields, want string }{
		{body, "r.list", "s e n big t z missing s.0", `æ"||1.5|12345678901234567890|true|NULL|NULL|NULL`},
		{body, "r.list", "o o.0.1 o.0.3 o.0.-1", `{"0":[1.5,"æ",{}],"b":null}|æ|NULL|NULL`},
		{body, "", "r.list.1.s none", "second|[]"},
		{`[{"a": 1}]`, "", "0.a", "1"},
		{`[[2.00, 1E3, 1.0e-07, 10e20, 1e999]]`, "", "0", "[2.0,1000.0,1e-7,1e21,1e999]"},
		{body, "none", "s", "no hit"},
		{body, "missing", "s", "no hit"},
		{body, "r.list.0.o", "s", "no hit"},
		{"<p>", "", "s", "no hit"},
		{"{} x", "", "s", "no hit"},
		{"", "", "s", "no hit"},
	} {
		fields, isHit := Picker{tt.records, strings.Fields(tt.fields)}.pick([]byte(tt.body))
		if got := show(&Result{Fields: fields, Hit: isHit}); got != "0 "+tt.want {
			t.Errorf("%s of %s: %s, want %s", tt.fields, tt.records, got, tt.want)
		}
	}
}

func show(r *Result) string {
	if !r.Hit {
		return fmt.Sprint(r.Status, " no hit")
	}
	texts := make([]string, len(r.Fields))
	for i, field := range r.Fields {
		if texts[i] = string(field); field == nil {
			texts[i] = "NULL"
		}
	}
	return fmt.Sprint(r.Status, " ", strings.Join(texts, "|"))
}
