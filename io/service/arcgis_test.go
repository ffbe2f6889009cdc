package service

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	fields     = `"fields":[{"name":"n","type":"esriFieldTypeOID"},{"name":"Shape","type":"esriFieldTypeGeometry"},{"name":"depth","type":"esriFieldTypeDouble"}]`
	pagedLayer = `{"maxRecordCount":2,"advancedQueryCapabilities":{"supportsPagination":true},` + fields + "}"
	plainLayer = "{" + fields + "}"
)

func TestArcGISPagesByOffset(t *testing.T) {
	m := script(t, pagedLayer, `{"count":4}`,
		collection("", 1), collection(`"exceededTransferLimit":true,`), collection(`"properties":{"exceededTransferLimit":true},`), collection("", 2, 3), collection("", 4))
	r := request(t, m.URL+"/FeatureServer?token=t&F=html", "7")
	r.Where = "a = 'b&c'"
	if expectColumn(t, readArcGIS, r, "n BIGINT", "1,2,3,4"); !ArcGIS().Filters {
		t.Error("the server has applied `where`")
	}
	const query = "/FeatureServer/7/query?token=t&where=a%20%3D%20%27b%26c%27&"
	want := []string{"/FeatureServer/7?token=t&f=json", query + "returnCountOnly=true&f=json"}
	for _, offset := range []string{"0", "1", "3", "5", "7"} {
		want = append(want, query+"outFields=%2A&f=geojson&outSR=4326&orderByFields=n&resultOffset="+offset+"&resultRecordCount=2")
	}
	m.expect(t, want...)
}

func TestArcGISFetchesByIDsUnderACap(t *testing.T) {
	for _, tt := range []struct{ rows, most int }{{7, 2}, {900, 1000}} {
		var ids []string
		for id := range tt.rows {
			ids = append(ids, strconv.Itoa(100000+id))
		}
		m := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case len(r.URL.RawQuery) > 2048 || r.FormValue("resultOffset") != "":
				http.NotFound(w, r)
			case r.FormValue("returnCountOnly") != "":
				fmt.Fprintf(w, `{"count":%d}`, tt.rows)
			case r.FormValue("returnIdsOnly") != "":
				fmt.Fprintf(w, `{"objectIds":[%s,%s]}`, strings.Join(ids[1:], ","), ids[0])
			case r.FormValue("objectIds") != "":
				var asked []int
				for id := range strings.SplitSeq(r.FormValue("objectIds"), ",") {
					n, _ := strconv.Atoi(id)
					asked = append(asked, n)
				}
				fmt.Fprint(w, collection("", asked[max(len(asked)-tt.most, 0):]...)) // not the first ones
			default:
				fmt.Fprint(w, plainLayer)
			}
		})
		r := request(t, m.URL+"/0", "")
		r.PageSize = 2000
		expectColumn(t, readArcGIS, r, "n BIGINT", strings.Join(ids, ","))
	}
}

func TestArcGISRefusesPartOfALayer(t *testing.T) {
	const failure = `{"error":{"code":400,"message":"Bad query.","details":["No field x."]}}`
	for want, bodies := range map[string][]string{
		"a description, the server sent: Bad query. No field x. (code 400)": {failure},
		"a count, the server sent: Bad query":                               {pagedLayer, failure},
		"a count, the server sent: {}":                                      {pagedLayer, "{}"},
		"GeoJSON features, the server sent: Bad query":                      {pagedLayer, `{"count":3}`, collection("", 1), failure},
		"reported 3 features, but sent 1":                                   {pagedLayer, `{"count":3}`, collection("", 1), collection("")},
		"reported 1 feature, but sent 2":                                    {pagedLayer, `{"count":1}`, collection(`"exceededTransferLimit":true,`, 1), collection("", 2)},
		"repeats":                                                           {pagedLayer, `{"count":4}`, collection("", 1, 2)},
		"reported 2 features, but sent 1":                                   {plainLayer, `{"count":2}`, `{"objectIds":[1,2]}`, collection("", 1), collection("", 1), collection("")},
		"Esri's JSON":                                                       {pagedLayer, `{"count":1}`, `{"geometryType":"esriGeometryPoint","features":[{"attributes":{}}]}`},
	} {
		t.Run(want, func(t *testing.T) {
			_ = expectError(t, readArcGIS, request(t, script(t, bodies...).URL+"/0", ""), want)
		})
	}
}

func TestArcGISKeepsItsColumnsWhenNothingMatches(t *testing.T) {
	m := script(t, plainLayer, `{"count":0}`, `{"objectIds":null}`)
	result := expectColumn(t, readArcGIS, request(t, m.URL+"/0?where=n%3E9", ""), "depth DOUBLE", "")
	if !slices.Contains(result.Columns, "n BIGINT") || len(result.Columns) != 4 || m.requests[1].FormValue("where") != "n>9" {
		t.Error(result.Columns, m.requests[1].RequestURI)
	}
}

func TestArcGISListsItsLayers(t *testing.T) {
	const service = `{"layers":[{"id":0,"name":"Water","subLayerIds":[1]},{"id":1,"name":"Wells"}],"tables":[{"id":5,"name":"Owners"}]}`
	if hint := expectLayers(t, readArcGIS, request(t, script(t, service).URL, ""), "1", "5"); !strings.HasSuffix(hint, "1 (Wells), 5 (Owners)") {
		t.Error(hint)
	}
	expectLayers(t, readArcGIS, request(t, script(t, `{"error":{"code":500,"message":"No layer"}}`, service).URL, "9"), "1", "5")
	only := script(t, `{"layers":[{"id":3}]}`, pagedLayer, `{"count":1}`, collection("", 1))
	expectColumn(t, readArcGIS, request(t, only.URL, ""), "n BIGINT", "1")
	if got := only.requests[2].RequestURI; !strings.HasPrefix(got, "/3/query?where=1%3D1&") {
		t.Error(got)
	}
	_ = expectError(t, readArcGIS, request(t, only.URL+"/3/", "3"), "already ends in a layer's number")
}
