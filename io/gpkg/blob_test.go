package gpkg

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom"
)

const pointHex = "0101000000" + "000000000000f03f" + "0000000000000040" // POINT (1 2)

func fromHex(tb testing.TB, text string) []byte {
	b, err := hex.DecodeString(text)
	if err != nil {
		tb.Fatal(err)
	}
	return b
}

func TestBlobHeaders(t *testing.T) {
	doubles := func(n int) string { return strings.Repeat("00", 8*n) }
	for name, tt := range map[string]struct {
		blob string
		err  error
	}{
		"no envelope":  {"47500001e6100000" + pointHex, nil},
		"big-endian":   {"47500002000010e6" + doubles(4) + pointHex, nil},
		"XYZ":          {"47500005e6100000" + doubles(6) + pointHex, nil},
		"XYM":          {"47500007e6100000" + doubles(6) + pointHex, nil},
		"XYZM":         {"47500009e6100000" + doubles(8) + pointHex, nil},
		"bad envelope": {"4750000be6100000" + doubles(8) + pointHex, errNotBlob},
		"bare WKB":     {pointHex, errNotBlob},
		"extended":     {"47500021e6100000" + pointHex, errExtended},
		"cut short":    {"47500003e6100000" + doubles(3), errCutShort},
	} {
		wkb, err := blobWKB(fromHex(t, tt.blob))
		if !errors.Is(err, tt.err) || err == nil && hex.EncodeToString(wkb) != pointHex {
			t.Errorf("%s: got %x, %v", name, wkb, err)
		}
	}
}

func TestAppendBlob(t *testing.T) {
	const one, two, three, four = "000000000000f03f", "0000000000000040", "0000000000000840", "0000000000001040"
	for wkt, header := range map[string]string{
		"POINT (1 2)":           "47500001e6100000",
		"LINESTRING (1 4, 2 3)": "47500003e6100000" + one + two + three + four,
		"POLYGON EMPTY":         "47500011e6100000",
	} {
		g, err := geom.ParseWKT(nil, wkt)
		if got := appendBlob(nil, g, geom.WKB(g).Bounds(), 4326); err != nil || !bytes.Equal(got, append(fromHex(t, header), g...)) {
			t.Errorf("%s: got %x, %v", wkt, got, err)
		}
	}
}

func FuzzBlobHeader(f *testing.F) {
	f.Add(fromHex(f, "47500001e6100000"+pointHex))
	f.Add(fromHex(f, "47500009e6100000"+pointHex))
	f.Fuzz(func(t *testing.T, blob []byte) {
		wkb, err := blobWKB(blob)
		if err != nil {
			return
		}
		if skipped := len(blob) - len(wkb); len(wkb) == 0 || !bytes.HasSuffix(blob, wkb) || skipped%16 != 8 || skipped > 72 {
			t.Errorf("%x gave %x", blob, wkb)
		}
	})
}
