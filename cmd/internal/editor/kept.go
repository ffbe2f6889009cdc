package editor

import (
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/io/mvt"
)

const (
	maxKept = 16
	// Past keptRowLimit rows in all, only the last minKept previews stay: a
	// step's output and input, and those that replace them.
	keptRowLimit = 1_000_000
	minKept      = 4
	maxZoom      = 24
)

// keptRows are the rows of one preview.
type keptRows struct {
	id    string
	table *engine.Table
	tiles *mvt.Live

	mu    sync.Mutex
	view  view
	order []int // the rows of view; nil until asked for
}

// indexTogether prepares the tiles of rows that share a map and a CRS. If they
// have no place on the globe they go on a plain plane, and it says why.
func indexTogether(all []*keptRows) (whyPlain string) {
	for _, k := range all {
		if whyPlain = k.indexOnGlobe(); whyPlain != "" {
			break
		}
	}
	if whyPlain == "" {
		return ""
	}
	reach := 0.0
	for _, k := range all {
		reach = max(reach, mvt.Reach(k.table.Len(), k.table.WKB))
	}
	for _, k := range all {
		k.tiles = mvt.NewPlane(k.table.Len(), k.table.WKB, reach)
	}
	return whyPlain
}

func (k *keptRows) indexOnGlobe() (whyNot string) {
	onGlobe := k.table
	if k.table.HasGeometry() {
		if k.table.CRS() == "" {
			return "These rows have no CRS. Set `crs` on their source to place them."
		}
		var err error
		if onGlobe, err = k.table.Reproject("EPSG:4326"); err != nil {
			return "These rows have no place on the globe: " + err.Error()
		}
	}
	k.tiles = mvt.NewLive(onGlobe.Len(), onGlobe.WKB)
	return ""
}

// previews are the latest previews, least recently used first.
type previews struct {
	mu   sync.Mutex
	kept []*keptRows
}

func (p *previews) keep(k *keptRows) (id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	k.id, p.kept = rand.Text(), append(p.kept, k)
	rows := 0
	for _, k := range p.kept {
		rows += k.table.Len()
	}
	for len(p.kept) > maxKept || len(p.kept) > minKept && rows > keptRowLimit {
		rows -= p.kept[0].table.Len()
		p.kept = slices.Delete(p.kept, 0, 1)
	}
	return k.id
}

func (p *previews) find(id string) *keptRows {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.kept, func(k *keptRows) bool { return k.id == id })
	if at < 0 {
		return nil
	}
	k := p.kept[at]
	p.kept = append(slices.Delete(p.kept, at, at+1), k)
	return k
}

// with makes a handler for the preview that the path names.
func (p *previews) with(serve func(http.ResponseWriter, *http.Request, *keptRows) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		k := p.find(r.PathValue("id"))
		if k == nil {
			return refuse(http.StatusGone, "This preview is no longer kept. Select its card again.")
		}
		return serve(w, r, k)
	}
}

// below reads a number from 0 to limit-1 from the path.
func below(r *http.Request, name string, limit int) (int, error) {
	n, err := strconv.Atoi(r.PathValue(name))
	if err != nil || n < 0 || n >= limit {
		return 0, refuse(http.StatusNotFound, "%s must be a number below %d", name, limit)
	}
	return n, nil
}

func serveTile(w http.ResponseWriter, r *http.Request, k *keptRows) error {
	z, errZ := below(r, "z", maxZoom+1)
	x, errX := below(r, "x", 1<<z)
	y, errY := below(r, "y", 1<<z)
	if err := errors.Join(errZ, errX, errY); err != nil {
		return err
	}
	tile, err := k.tiles.Tile(r.Context(), mvt.Tile{Zoom: z, X: x, Y: y})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/vnd.mapbox-vector-tile")
	_, err = w.Write(tile)
	return err
}
