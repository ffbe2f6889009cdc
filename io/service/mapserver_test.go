package service

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const mapFile = `MAP NAME "town" EXTENT 0 0 20 70 PROJECTION "init=epsg:4326" END
WEB METADATA
  "ows_enable_request" "*" "ows_title" "Town" "ows_onlineresource" "URL/?map=town&" "oga_onlineresource" "URL/town/ogcapi"
  "wfs_srs" "EPSG:4326 EPSG:32633" "wfs_maxfeatures" "2" "oga_max_limit" "2" SETTINGS
END END
LAYER NAME "wells" DETAILS END
LAYER NAME "springs" DETAILS END
END`

const layerDetails = `TYPE POINT STATUS ON CONNECTIONTYPE OGR CONNECTION "wells.geojson" TEMPLATE "none" PROJECTION "init=epsg:4326" END
METADATA "ows_title" "Points" "gml_include_items" "all" "gml_featureid" "n" "gml_types" "auto" END`

// mapServer serves five points at 15°E and 0° to 4°N, two at a time whatever is asked for.
func mapServer(t *testing.T, settings string) string {
	program, err := exec.LookPath("mapserv")
	if err != nil {
		t.Skip("MapServer is not installed; Debian's package is cgi-mapserver")
	}
	dir := t.TempDir()
	handler := &cgi.Handler{Path: program, Dir: dir, Env: []string{"MAPSERVER_CONFIG_FILE=" + filepath.Join(dir, "conf")}, Stderr: io.Discard}
	m := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			r.URL.Path = "" // any path is taken for a request to an API
		}
		handler.ServeHTTP(w, r)
	})
	for name, text := range map[string]string{
		"conf":          fmt.Sprintf("CONFIG MAPS town %q END END", filepath.Join(dir, "town.map")),
		"town.map":      strings.NewReplacer("URL", m.URL, "SETTINGS", settings, "DETAILS", layerDetails).Replace(mapFile),
		"wells.geojson": collection("", 0, 1, 2, 3, 4),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return m.URL
}

const fivePoints = "POINT (15 0),POINT (15 1),POINT (15 2),POINT (15 3),POINT (15 4)"

func TestMapServerWFS(t *testing.T) {
	t.Parallel()
	uri := mapServer(t, "") + "?map=town"
	if result := expectColumn(t, readWFS, request(t, uri, "wells"), "GEOMETRY", fivePoints); result.CRS.String() != "EPSG:4326" {
		t.Error(result.CRS)
	}
	expectLayers(t, readWFS, request(t, uri, ""), "ms:wells", "ms:springs")
	expectLayers(t, readWFS, request(t, uri, "ponds"), "ms:wells", "ms:springs")
}

func TestMapServerWFSWithATotalAndACRS(t *testing.T) {
	t.Parallel()
	r := request(t, mapServer(t, `"wfs_compute_number_matched" "true"`)+"?map=town", "ms:wells")
	r.CRS = lookUp(t, r, "EPSG:32633")
	// Where the zone's central meridian meets the equator.
	if first := expectColumn(t, readWFS, r, "n INTEGER", "0,1,2,3,4").Values[0]; !strings.Contains(fmt.Sprint(first), "POINT (500000 0)") {
		t.Error(first)
	}
}

func TestMapServerOAPIF(t *testing.T) {
	t.Parallel()
	uri := mapServer(t, "") + "/town/ogcapi"
	expectColumn(t, readOAPIF, request(t, uri, "wells"), "GEOMETRY", fivePoints)
	expectLayers(t, readOAPIF, request(t, uri, "ponds"), "wells", "springs")
}
