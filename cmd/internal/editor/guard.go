package editor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/gander-geo/gander/io/format"
)

var errHeld = errors.New("this needs the network or a database, so it waits until you allow it")

// guard decides what one call of the engine may read and write.
type guard struct {
	project *project
	formats []format.Format
	online  bool     // every host is allowed
	grants  []string // otherwise, the keys of those that are

	mu       sync.Mutex
	held     []string            // the hosts that were refused
	reached  []string            // the keys of those that were not
	escaping map[string][]string // by folder, its links that lead outside
}

func (s *Server) newGuard(online bool, grants []string) *guard {
	return &guard{project: s.project, formats: s.engine.Registry().Formats, online: online, grants: grants, escaping: map[string][]string{}}
}

func (g *guard) allow(uri string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.isRemote(uri) {
		return g.allowPath(g.project.relative(uri))
	}
	host := uri
	if u, err := url.Parse(uri); err == nil && u.Host != "" {
		host = u.Scheme + "://" + u.Host
	}
	if key := digest([]byte(host)); g.online || slices.Contains(g.grants, key) {
		if !slices.Contains(g.reached, key) {
			g.reached = append(g.reached, key)
		}
		return nil
	}
	if !slices.Contains(g.held, host) {
		g.held = append(g.held, host)
	}
	return errHeld
}

func (g *guard) isRemote(uri string) bool {
	scheme, _, isURL := strings.Cut(strings.ToLower(uri), "://")
	return isURL && (slices.Contains([]string{"http", "https", "s3"}, scheme) ||
		slices.ContainsFunc(g.formats, func(f format.Format) bool {
			return f.Service && (f.Name == scheme || slices.Contains(f.Schemes, scheme))
		}))
}

// hold is a host that waits for a click. Its key, in a request's grants, allows it.
type hold struct {
	Key   string `json:"key"`
	Label string `json:"label"`
}

func (g *guard) holds(mask func(string) string) (holds []hold) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, host := range g.held {
		holds = append(holds, hold{digest([]byte(host)), mask(host)})
	}
	return holds
}

// allowPath also looks at what a reader may open unasked: the files of a folder,
// and those with the same stem as a file.
func (g *guard) allowPath(name string) error {
	// Some readers clean a path and some do not, which differs after a link.
	if clean := path.Clean(name); clean != name {
		if err := g.allowPath(clean); err != nil {
			return err
		}
	}
	if strings.Contains(name, "://") || g.project.escapes(name) {
		return fmt.Errorf("it lies outside the project folder, %s", g.project.given)
	}
	resolved, err := filepath.EvalSymlinks(g.project.dir + "/" + name)
	if err != nil {
		return g.allowSidecars(name)
	}
	resolved = g.project.relative(resolved)
	return errors.Join(g.allowSidecars(name), g.allowSidecars(resolved), g.allowWithin(resolved))
}

func (g *guard) allowSidecars(name string) error {
	folder, base := path.Split(name)
	links, known := g.escaping[folder]
	if !known {
		links = g.project.escapingLinks(folder)
		g.escaping[folder] = links
	}
	stem := strings.ToLower(strings.TrimSuffix(base, path.Ext(base))) + "."
	for _, link := range links {
		if strings.HasPrefix(strings.ToLower(link), stem) {
			return leadsOutside(folder + link)
		}
	}
	return nil
}

func (g *guard) allowWithin(name string) error {
	return fs.WalkDir(g.project.root.FS(), name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type() == fs.ModeSymlink && g.project.escapes(name) {
			return leadsOutside(name)
		}
		return nil
	})
}

func leadsOutside(link string) error {
	return fmt.Errorf("the link %s leads outside the project folder", link)
}

// relative takes the project folder off the front of a path. It does not clean
// the path, since ".." after a link is not the folder before it.
func (p *project) relative(name string) string {
	for _, dir := range []string{p.dir, p.given} {
		if rest, ok := strings.CutPrefix(name+"/", strings.TrimSuffix(dir, "/")+"/"); ok {
			return cmp.Or(strings.Trim(rest, "/"), ".")
		}
	}
	return name
}

// escapes reports whether a path leads out of the project, or would once its folders were made.
func (p *project) escapes(name string) bool {
	_, err := p.root.Stat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return slices.Contains(strings.Split(name, "/"), "..")
	}
	return err != nil
}

func (p *project) escapingLinks(folder string) (links []string) {
	dir, err := p.root.Open(folder + ".")
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(0)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink && p.escapes(folder+entry.Name()) {
			links = append(links, entry.Name())
		}
	}
	return links
}
