package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/gander-geo/gander/engine"
)

func inspectCSV(t *testing.T, text string, guard func(string) error) (*engine.Dataset, error) {
	e, dir := engine.New(engine.Builtins()), t.TempDir()
	defer e.Close()
	if err := os.WriteFile(filepath.Join(dir, "t.csv"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return e.Inspect(t.Context(), engine.Options{Dir: dir, Guard: guard}, engine.InspectOptions{Source: engine.Source{URI: "t.csv"}})
}

func TestInspectAsksTheGuard(t *testing.T) {
	refused := errors.New("refused")
	if _, err := inspectCSV(t, "a\n1\n", func(string) error { return refused }); !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
}

func TestInspectGuessesGeometry(t *testing.T) {
	for text, want := range map[string]engine.Guess{
		"LAT,LON\n60,10\n":                        {XField: "LON", YField: "LAT", CRS: "EPSG:4326"},
		"lon;lat\n10,5;60,25\n":                   {XField: "lon", YField: "lat", CRS: "EPSG:4326"},
		"decimalLongitude,decimalLatitude\n1,2\n": {XField: "decimalLongitude", YField: "decimalLatitude", CRS: "EPSG:4326"},
		"x_coord,y_coord\n10,91\n":                {XField: "x_coord", YField: "y_coord"},
		"id,shape\n01,POINT (200 1)\n":            {GeomField: "shape"},
		"max,may\n1,2\n":                          {},
		"x,y\n,\n":                                {},
		"x,y\n":                                   {},
	} {
		dataset, err := inspectCSV(t, text, nil)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		var got engine.Guess
		if guess := dataset.Layers[0].Guess; guess != nil {
			got = *guess
		}
		if got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}
