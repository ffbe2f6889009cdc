package input

import (
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
)

// unknownFormat names the format of a zip file until it has been looked into.
const unknownFormat = "zip"

// Choose picks the format that is named or, with no name, the one that the URI
// suggests. It reads nothing, so for a zip file it gives a stand-in.
func Choose(formats []format.Format, name, uri string) (*format.Format, error) {
	readers := readersOf(formats)
	var names, keys []string
	for i, f := range readers {
		if f.Name == name {
			return &readers[i], nil
		}
		names, keys = append(names, f.Name), append(keys, f.Keys...)
	}
	if name != "" {
		return nil, diag.Errorf("unknown format %q", name).Hintf("the formats are %s", strings.Join(names, ", ")).Suggest(name, names)
	}
	if f := format.For(readers, uri); f != nil && f.Service {
		return f, nil
	}
	file := Bare(uri)
	if isHTTP(file) {
		file, _ = splitQuery(file)
	}
	if f := byName(readers, file); f != nil {
		return f, nil
	}
	if strings.Contains(strings.ToLower(file)+"/", ".zip/") {
		return &format.Format{Name: unknownFormat, Keys: keys}, nil
	}
	problem := diag.Errorf("the name %q does not tell its format", uri)
	if wfsQuery.MatchString(uri) && slices.Contains(names, "wfs") {
		return nil, problem.Hintf("its query asks for a WFS service: set `format: wfs`")
	}
	return nil, problem.Hintf("set `format` to one of: %s", strings.Join(names, ", "))
}

var wfsQuery = regexp.MustCompile(`(?i)\?(.*&)?service=wfs($|[&#])`)

func readersOf(formats []format.Format) []format.Format {
	return slices.DeleteFunc(slices.Clone(formats), func(f format.Format) bool { return f.Open == nil })
}

// byName finds the format of a file, looking through .gz; nil if there is none.
func byName(formats []format.Format, name string) *format.Format {
	return format.For(formats, strings.TrimSuffix(strings.ToLower(path.Base(name)), ".gz"))
}

// Bare drops GDAL's prefixes, which say no more than the rest of the URI does.
func Bare(uri string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.Replace(uri, "/vsizip/vsicurl/", "", 1), "/vsizip/"), "/vsicurl/")
}

// IsRemote reports whether opening the URI needs a network or a database.
func IsRemote(f *format.Format, uri string) bool { return f.Service || strings.Contains(uri, "://") }

// CheckKeys reports each option that is set, but means nothing to the format.
// Field points to the option.
func CheckKeys(f *format.Format, options *format.Options, report func(field any, err error)) {
	for key, value := range reflect.ValueOf(options).Elem().Fields() {
		name := key.Tag.Get("yaml")
		anywhere := slices.Contains([]string{"layer", "page_size", "headers"}, name)
		if !anywhere && !value.IsZero() && !slices.Contains(f.Keys, name) {
			report(value.Addr().Interface(), diag.Errorf("`%s` means nothing to format %s", name, f.Name))
		}
	}
}

// recognize lets a file's start overrule f, among the formats that know theirs.
func recognize(formats []format.Format, f *format.Format, head []byte) *format.Format {
	if f.Recognize != nil && !f.Recognize(head) {
		if at := slices.IndexFunc(formats, func(f format.Format) bool { return f.Recognize != nil && f.Recognize(head) }); at >= 0 {
			return &formats[at]
		}
	}
	return f
}

// signature is the start of a file, by which its format is known; a folder has none.
func signature(path string) ([]byte, error) {
	const size = 4096
	if isDir(path) {
		return nil, nil
	}
	head, _, err := files.Head(path, size)
	if err == nil && len(head) == 0 {
		return nil, errEmpty
	}
	return head, withoutPath(err)
}
