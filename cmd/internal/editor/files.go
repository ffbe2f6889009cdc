package editor

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gander-geo/gander/io/format"
)

const (
	pipelineFolder = "pipelines"
	dataFolder     = "data"
	historyFolder  = "runs"
	maxUpload      = 8 << 30
	// maxListed is the most folder entries to look at for a list of files.
	maxListed = 20_000
)

// isPipelineName accepts YAML files in pipelines/, and at the top of the project.
func isPipelineName(name string) bool {
	folder, base := path.Split(name)
	return (folder == "" || folder == pipelineFolder+"/") && !strings.HasPrefix(base, ".") &&
		slices.Contains([]string{".yaml", ".yml"}, path.Ext(base))
}

func checkPipelineName(name string) error {
	if !isPipelineName(name) {
		return refuse(http.StatusForbidden, "%q is not a .yaml file in %s/", name, pipelineFolder)
	}
	return nil
}

func (s *Server) isDataName(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	f := format.For(s.engine.Registry().Formats, name)
	return path.Ext(name) == ".zip" || f != nil && f.Open != nil
}

func (s *Server) listFiles(w http.ResponseWriter, _ *http.Request) error {
	files := s.project.root.FS()
	pipelines, _ := fs.Glob(files, pipelineFolder+"/*") // fails only on a bad pattern
	top, _ := fs.Glob(files, "*")
	pipelines = slices.DeleteFunc(append(pipelines, top...), func(name string) bool { return !isPipelineName(name) })

	data, seen := []string{}, 0
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if seen++; seen > maxListed {
			return fs.SkipAll
		}
		if name == "." || err != nil {
			return nil
		}
		hidden := strings.HasPrefix(entry.Name(), ".") || name == historyFolder
		isData := !hidden && s.isDataName(name)
		if isData {
			data = append(data, name)
		}
		if entry.IsDir() && (hidden || isData) {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return err
	}
	return send(w, map[string][]string{"pipelines": append([]string{}, pipelines...), "data": data})
}

// pipelineFile is a pipeline's text. Version names the content on disk that the
// text stems from, and is empty for a file that does not exist yet.
type pipelineFile struct {
	Name    string `json:"name"`
	Text    string `json:"text"`
	Version string `json:"version"`
}

func (p *project) readPipeline(name string) (pipelineFile, error) {
	if err := checkPipelineName(name); err != nil {
		return pipelineFile{}, err
	}
	file, err := p.root.Open(name)
	if err != nil {
		return pipelineFile{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(http.MaxBytesReader(nil, file, maxBody))
	if err == nil && !utf8.Valid(text) {
		err = refuse(http.StatusBadRequest, "%s is not UTF-8 text", name)
	}
	return pipelineFile{name, string(text), digest(text)}, err
}

func (s *Server) readPipeline(w http.ResponseWriter, r *http.Request) error {
	file, err := s.project.readPipeline(r.FormValue("name"))
	if err != nil {
		return err
	}
	return send(w, file)
}

type saveRequest struct {
	pipelineFile
	Replace bool `json:"replace"` // even if the file is not at Version
}

func (s *Server) savePipeline(_ context.Context, r saveRequest) (pipelineFile, error) {
	if err := checkPipelineName(r.Name); err != nil {
		return pipelineFile{}, err
	}
	p := s.project
	err := p.stage(path.Dir(r.Name), strings.NewReader(r.Text), func(staged string) error {
		old, err := p.readPipeline(r.Name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return p.root.Rename(staged, r.Name)
		case err != nil:
			return err
		case r.Version == "" && !r.Replace:
			return refuse(http.StatusConflict, "%s exists already.", r.Name)
		case old.Version != r.Version && !r.Replace:
			return refuse(http.StatusConflict, "%s has changed on disk since it was opened.", r.Name)
		}
		return p.replace(r.Name, staged)
	})
	return pipelineFile{r.Name, r.Text, digest([]byte(r.Text))}, err
}

// replace keeps a file's permissions, and any link to it.
func (p *project) replace(name, staged string) error {
	info, err := p.root.Stat(name)
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(p.dir, name))
	if err != nil {
		return err
	}
	if err := p.root.Chmod(staged, info.Mode().Perm()); err != nil {
		return err
	}
	return p.root.Rename(staged, p.relative(target))
}

// upload keeps the request's body in data/.
func (s *Server) upload(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	base := query.Get("name")
	if base == "" || strings.HasPrefix(base, ".") || strings.ContainsAny(base, `/\`) {
		return refuse(http.StatusForbidden, "%q is not a plain file name", base)
	}
	if r.ContentLength > maxUpload {
		return &http.MaxBytesError{Limit: maxUpload}
	}
	name, root := path.Join(dataFolder, base), s.project.root
	err := s.project.stage(dataFolder, http.MaxBytesReader(w, r.Body, maxUpload), func(staged string) error {
		if _, err := root.Lstat(name); err == nil && query.Get("replace") != "true" {
			return refuse(http.StatusConflict, "%s exists already.", name)
		}
		return root.Rename(staged, name)
	})
	if err != nil {
		return err
	}
	return send(w, name)
}
