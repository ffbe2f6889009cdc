package service

import (
	"fmt"
	"strings"
	"testing"
)

// gml is a collection with the given attributes, and a feature for each value.
func gml(attributes string, values ...string) string {
	text := `<wfs:FeatureCollection xmlns:wfs="http://www.opengis.net/wfs/2.0" xmlns:gml="http://www.opengis.net/gml/3.2" xmlns:t="urn:town" numberReturned="0" ` + attributes + ">"
	for _, value := range values {
		text += fmt.Sprintf(`<wfs:member><t:wells gml:id="w%x"><t:n>%[1]s</t:n><t:member>x</t:member>`+
			`<t:at><gml:Point srsName="urn:ogc:def:crs:EPSG::4326"><gml:pos>60 15</gml:pos></gml:Point></t:at></t:wells></wfs:member>`, value)
	}
	return text + "</wfs:FeatureCollection>"
}

const exception = `<ows:ExceptionReport xmlns:ows="http://www.opengis.net/ows/1.1"><ows:Exception exceptionCode="NoApplicableCode">` +
	`<ows:ExceptionText>Out of &lt;memory&gt;</ows:ExceptionText></ows:Exception></ows:ExceptionReport>`

func TestWFSPagesByLinkOrByIndex(t *testing.T) {
	const query = "/?map=town&SERVICE=WFS&VERSION=2.0.0&REQUEST=GetFeature&TYPENAMES=t%3Awells&COUNT=3"
	m := script(t, gml(`numberMatched="unknown" next="?page=2&amp;of=3"`, "1"), gml(`numberMatched="unknown"`, "2", "3.5"), gml(`numberMatched="unknown"`))
	r := request(t, "WFS:"+m.URL+"/?map=town&request=GetCapabilities&version=1.1.0&startIndex=0&typeName=t:wells", "")
	expectColumn(t, readWFS, r, "n DOUBLE", "1.0,2.0,3.5")
	m.expect(t, query, "/?page=2&of=3", query+"&STARTINDEX=3")

	m = script(t, gml(`numberMatched="2"`, "1"), gml(`numberMatched="2"`, "2"))
	r = request(t, m.URL+"/?map=town", "t:wells")
	r.CRS = lookUp(t, r, "EPSG:4326")
	expectColumn(t, readWFS, r, "GEOMETRY", "POINT (15 60),POINT (15 60)")
	const srs = "&SRSNAME=urn%3Aogc%3Adef%3Acrs%3AEPSG%3A%3A4326"
	m.expect(t, query+srs, query+"&STARTINDEX=1"+srs)
}

func TestWFSReadsTheEncodingThatAPageDeclares(t *testing.T) {
	const declaration = `<?xml version="1.0" encoding="ISO-8859-1"?>`
	m := script(t, declaration+gml(`numberMatched="2"`, "bl\xe5"), declaration+gml(`numberMatched="2"`, "gr\xf8nn"))
	expectColumn(t, readWFS, request(t, m.URL, "wells"), "n VARCHAR", "blå,grønn")
}

func TestWFSWarnsOfAnotherCRSThanWasAskedFor(t *testing.T) {
	r, warning := request(t, script(t, gml(`numberMatched="1"`, "1")).URL, "wells"), ""
	r.CRS, r.Warn = lookUp(t, r, "EPSG:25833"), func(message string) { warning = message }
	if expectColumn(t, readWFS, r, "n ", "1"); !strings.Contains(warning, "are in EPSG:4326, but they are read as EPSG:25833") {
		t.Errorf("warning: %q", warning)
	}
}

func TestWFSRefusesPartOfALayer(t *testing.T) {
	ending := func(text string) string {
		return strings.Replace(gml(`numberMatched="2"`, "1"), "</wfs:FeatureCollection>", text, 1)
	}
	for want, bodies := range map[string][]string{
		"the server sent: Out of <memory> (NoApplicableCode)": {exception},
		"page 2: in place of GML features":                    {gml("", "1"), exception},
		"reported 3 features, but sent 1":                     {gml(`numberMatched="3"`, "1"), gml(`numberMatched="3"`)},
		"repeats":                                             {gml(`timeStamp="1"`, "1", "2"), gml(`timeStamp="2"`, "1", "2")},
		"cut short":                                           {ending("")},
		"broke off its response: Out of":                      {ending("<wfs:truncatedResponse>" + exception + "</wfs:truncatedResponse></wfs:FeatureCollection>")},
		"only 1 of the 2 members":                             {ending(`<wfs:member href="#w31"/></wfs:FeatureCollection>`)},
	} {
		t.Run(want, func(t *testing.T) { _ = expectError(t, readWFS, request(t, script(t, bodies...).URL, "wells"), want) })
	}
}
