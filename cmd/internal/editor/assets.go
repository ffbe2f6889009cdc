package editor

import (
	"bytes"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
)

//go:embed assets
var assets embed.FS

// HasPage reports whether the page was built before the program was.
func HasPage() bool {
	_, err := fs.Stat(assets, "assets/bundle/main.js")
	return err == nil
}

func (s *Server) servePage(w http.ResponseWriter, _ *http.Request) error {
	page, err := assets.ReadFile("assets/index.html")
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, err = w.Write(bytes.Replace(page, []byte("{{nonce}}"), []byte(s.nonce), 1))
	return err
}

func serveBundle(w http.ResponseWriter, r *http.Request) error {
	http.ServeFileFS(w, r, assets, "assets/bundle/"+r.PathValue("name"))
	return nil
}

// serveCatalog sends the declarations from which the page makes its forms and help.
func (s *Server) serveCatalog(w http.ResponseWriter, _ *http.Request) error {
	type function struct {
		Name      string `json:"name"`
		Signature string `json:"signature"`
		Doc       string `json:"doc"`
	}
	var functions []function
	for _, f := range s.engine.Registry().Functions {
		functions = append(functions, function{f.Name, f.Signature(), f.Doc})
	}
	return send(w, map[string]any{"schema": json.RawMessage(s.engine.Schema()), "functions": functions, "basemap": basemapOrigin})
}
