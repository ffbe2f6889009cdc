package crs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	esriUTM = `PROJCS["ETRS_1989_UTM_Zone_32N",GEOGCS["GCS_ETRS_1989",DATUM["D_ETRS_1989",` +
		`SPHEROID["GRS_1980",6378137.0,298.257222101]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],` +
		`PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],` +
		`PARAMETER["Central_Meridian",9.0],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]`
	boundDegrees = `GEOGCS["ETRS89",DATUM["European_Terrestrial_Reference_System_1989",SPHEROID["GRS 1980",6378137,298.257222101],` +
		`TOWGS84[0,0,0,0,0,0,0]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4258"]]`
)

func newCatalog(t testing.TB) *Catalog {
	c := NewCatalog()
	t.Cleanup(c.Close)
	return c
}

func parse(t testing.TB, c *Catalog, definition string) *CRS {
	t.Helper()
	r, err := c.Parse(definition)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestDescriptions(t *testing.T) {
	c := newCatalog(t)
	for _, tt := range []struct {
		definition, want       string
		geographic, northFirst bool
	}{
		{"epsg:4326", "EPSG:4326", true, true},
		{"ogc:crs84", "OGC:CRS84", true, false},
		{"OGC:CRS84H", "OGC:CRS84h", true, false},
		{"Esri:54009", "ESRI:54009", false, false},
		{"EPSG:3035", "EPSG:3035", false, true},
		{"EPSG:5973", "EPSG:5973", false, false},
		{"EPSG:9518", "EPSG:9518", true, true},
		{"EPSG:32661", "EPSG:32661", false, true},
		{"EPSG:3031", "EPSG:3031", false, false},
		{"urn:ogc:def:crs:EPSG::2180", "EPSG:2180", false, true},
		{"urn:ogc:def:crs:OGC:1.3:CRS84", "OGC:CRS84", true, false},
		{"http://www.opengis.net/def/crs/EPSG/0/25833", "EPSG:25833", false, false},
		{"\ufeff" + esriUTM + "\r\n", "EPSG:25832", false, false},
		{strings.Replace(esriUTM, "9.0", "9.5", 1), "ETRS89 / UTM zone 32N", false, false},
	} {
		r := parse(t, c, tt.definition)
		if r.String() != tt.want || r.IsGeographic() != tt.geographic || r.NorthFirst() != tt.northFirst {
			t.Errorf("%.50s: got %s, geographic %v, north first %v", tt.definition, r, r.IsGeographic(), r.NorthFirst())
		}
	}
}

func TestRefusals(t *testing.T) {
	c := newCatalog(t)
	for code, want := range map[string]string{
		"4326": "write EPSG:4326", "+proj=longlat": "PROJ string", esriUTM: "WKT",
		"WGS 84": "AUTHORITY:CODE", "": "AUTHORITY:CODE", "EPSG:999999": "unknown CRS", "NOBODY:1": "unknown CRS",
	} {
		if _, err := c.Lookup(code); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", code, err, want)
		}
	}
	for _, definition := range []string{"", "undefined", "WGS 84", esriUTM[:90], "{}", "urn:ogc:def:datum:EPSG::6326",
		strings.Repeat("GEOGCS[", 5000), strings.Repeat(`{"a":`, 10000), strings.Repeat("{", 1<<20)} {
		if r, err := c.Parse(definition); err == nil {
			t.Errorf("%.30q was read as %s", definition, r)
		}
	}
}

func TestEquivalence(t *testing.T) {
	c := newCatalog(t)
	for _, tt := range []struct {
		a, b string
		want bool
	}{
		{"EPSG:4326", "OGC:CRS84", true},
		{"EPSG:25832", "EPSG:3044", true},
		{"EPSG:25832", esriUTM, true},
		{"EPSG:4258", boundDegrees, true},
		{"EPSG:4326", "EPSG:4258", false},
		{"EPSG:25832", "EPSG:32632", false},
	} {
		if got := c.Equivalent(parse(t, c, tt.a), parse(t, c, tt.b)); got != tt.want {
			t.Errorf("%s and %.30s: got %v", tt.a, tt.b, got)
		}
	}
	if !c.Equivalent(nil, nil) || c.Equivalent(nil, parse(t, c, "EPSG:4326")) {
		t.Error("no CRS must be equivalent to itself alone")
	}
}

func TestEveryDialectReadsBack(t *testing.T) {
	c := newCatalog(t)
	for _, code := range []string{"EPSG:4326", "EPSG:4267", "EPSG:2263", "EPSG:3035", "EPSG:3857", "EPSG:31370", "ESRI:54009"} {
		r := parse(t, c, code)
		for _, text := range []string{r.PROJJSON(), r.WKT1(), r.WKT2(), r.ESRIWKT()} {
			if back := parse(t, c, text); back.String() != code || !c.Equivalent(r, back) {
				t.Errorf("%s came back as %s from %.60s", code, back, text)
			}
		}
	}
}

func TestAnotherVersionsDataIsIgnored(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "proj.db"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PROJ_DATA", dir)
	t.Setenv("PROJ_LIB", dir)
	TestPoints(t)
}

func TestAClosedCatalogFailsPlainly(t *testing.T) {
	c := newCatalog(t)
	r, utm := parse(t, c, esriUTM), transformer(t, c, "EPSG:4326", "EPSG:32631")
	c.Close()
	_, lookupErr := c.Lookup("EPSG:4326")
	_, transformErr := utm.Geometries(1, nil)
	if lookupErr == nil || transformErr == nil || r.WKT2() != "" || r.String() != r.Name() {
		t.Errorf("got %v, %v and %s", lookupErr, transformErr, r)
	}
}
