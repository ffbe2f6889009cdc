package gdal

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/internal/testkit"
	"github.com/gander-geo/gander/io/format"
)

var townSchema = `<schema targetNamespace="urn:town" xmlns="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:town" xmlns:gml="http://www.opengis.net/gml/3.2">
` + placeType("pond") + placeType("well") + "</schema>"

func placeType(name string) string {
	return fmt.Sprintf(`<element name="%s" type="t:%[1]sType" substitutionGroup="gml:AbstractFeature"/>
<complexType name="%[1]sType"><complexContent><extension base="gml:AbstractFeatureType"><sequence>
<element name="name" type="string" minOccurs="0"/><element name="at" type="gml:PointPropertyType"/>
</sequence></extension></complexContent></complexType>`, name)
}

// town has 1,000 ponds, a long run of wells, and some other text after the 700th pond.
// Only its envelope says that latitude comes first.
func town(t *testing.T, inserted string) (r format.Request, want [][]string) {
	members := []string{`<gml:boundedBy><gml:Envelope ` + latLon + `><gml:lowerCorner>60 10</gml:lowerCorner><gml:upperCorner>60 10</gml:upperCorner></gml:Envelope></gml:boundedBy>`}
	for n := range 1000 {
		name := fmt.Sprint("pond ", n)
		members, want = append(members, member("pond", "", "<t:name>"+name+"</t:name>")), append(want, []string{fmt.Sprint(n), "p.7", name, "POINT (10 60)"})
		if n == 300 {
			members = append(members, strings.Repeat(member("well", "", ""), 400))
		}
		if n == 700 {
			members = append(members, inserted)
		}
	}
	r = textRequest(t, "a.gml", collection("", members...))
	r.Layer = "pond"
	edit(t, withSuffix(r.Path, ".xsd"), func([]byte) []byte { return []byte(townSchema) })
	return r, want
}

// staysInSlices reports whether a file is read to its end without going back to one stream.
func staysInSlices(t *testing.T, r format.Request) (sliced bool) {
	testkit.Equal(t, work.Run(t.Context(), 2, func(w *work.Worker) error {
		source := testkit.Must(open(w, r))
		defer source.Close()
		scan := testkit.Must(source.Scan(w, format.Selection{Columns: slices.Repeat([]bool{true}, 4), Limits: table.Limits{Rows: 50, Bytes: 2000}}))
		for chunk := testkit.Must(scan.Next()); chunk != nil; chunk = testkit.Must(scan.Next()) {
			testkit.Equal(t, testkit.Must(chunk(w)).Len <= 50, true)
		}
		sliced = scan.(*turnScan).slices != nil
		return scan.Close()
	}), nil)
	return sliced
}

func TestGMLInSlices(t *testing.T) {
	decoys := strings.Repeat(member("pond", "", ""), 300)
	for inserted, sliced := range map[string]bool{
		"": true, "<!--" + decoys + "-->": false, "<t:note><![CDATA[" + decoys + "]]></t:note>": false, strings.Repeat(" ", 40<<10): false,
	} {
		r, want := town(t, inserted)
		testkit.Equal(t, read(t, r).Values, want)
		testkit.Equal(t, staysInSlices(t, r), sliced)
	}
}

func TestGMLInSlicesNamesTheTrueLine(t *testing.T) {
	r, _ := town(t, "</t:stray>")
	readFails(t, r, "line 706")
}
