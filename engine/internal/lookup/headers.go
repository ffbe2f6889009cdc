package lookup

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// headers are a step's headers, ready to send.
type headers struct {
	values map[string]string
	// inserted is the values of their placeholders that are long enough to be keys.
	inserted [][]byte
}

var headerPlaceholder = regexp.MustCompile(`\$+\{[^}]*\}`)

func expandHeaders(written map[string]string, expand func(string) (string, error)) (h headers, err error) {
	const shortestKey = 6
	h.values = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if h.values[name], err = expand(written[name]); err != nil {
			return h, fmt.Errorf("header %q: %w", name, err)
		}
		for _, placeholder := range headerPlaceholder.FindAllString(written[name], -1) {
			if value, err := expand(placeholder); err == nil && len(value) >= shortestKey {
				h.inserted = append(h.inserted, []byte(value))
			}
		}
	}
	return h, nil
}

// echoedIn reports whether a body quotes a secret. The cache's key leaves these
// secrets out, so its encryption would not keep them.
func (h headers) echoedIn(body []byte) bool {
	return slices.ContainsFunc(h.inserted, func(value []byte) bool { return bytes.Contains(body, value) })
}
