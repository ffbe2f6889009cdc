package engine

import (
	"cmp"
	"runtime"

	"github.com/gander-geo/gander/engine/internal/cache"
	"github.com/gander-geo/gander/engine/internal/exec"
	"github.com/gander-geo/gander/internal/memory"
	"github.com/gander-geo/gander/internal/table"
)

// Options are the settings of one run. The zero value is the defaults.
type Options struct {
	// Dir is where relative paths start; the current folder if empty.
	Dir string
	// Params replaces the defaults of the file's parameters.
	Params map[string]string
	// Inputs supplies the rows of sources, by id, in place of their URIs.
	Inputs map[string]Input
	// Only names the pipelines to run, if not all. Any that they read from run too.
	// The output keeps the layers of the others.
	Only []string
	// Strict makes any warning fail the run, before the output is replaced.
	Strict bool

	// Threads is how many cores to use; all if 0. It never changes the result.
	Threads int
	// BatchRows is the most rows in a batch. It never changes the result.
	BatchRows int
	// Memory is the most bytes to use; if 0, three fifths of what the machine or
	// container allows. Past it, steps work on disk or, if they cannot, fail.
	Memory int
	// OwnsProcess is for a program that does this one run and then exits. Memory
	// then bounds the resident size of the whole process, by way of Go's memory
	// limit, and the run is stopped if it is passed. A cancelled run's files are
	// gone when it returns, even if a call into C has not.
	OwnsProcess bool
	// Spill has every step that can work on disk do so. It never changes the result.
	Spill bool
	// TempDir is where scratch files go; the system's folder if empty.
	TempDir string
	// Cache, if set, keeps sources and their indexes for later runs.
	Cache *Cache

	// Guard, if set, is asked about every path and URL before it is read or
	// written, and refuses it with an error. Relative paths start at Dir. A
	// source's connection string comes with its format's name as a scheme.
	Guard func(uri string) error
	// LookupEnv replaces os.LookupEnv for ${NAME} in the pipeline file.
	LookupEnv func(name string) (string, bool)

	// OnWarning, if set, gets each warning as it arises.
	OnWarning func(*Diagnostic)
	// OnProgress, if set, gets the counts so far, ten times a second. No two
	// calls of it or of OnWarning overlap, and none comes after the run returns.
	OnProgress func(*Report)
}

func (o *Options) threads() int { return cmp.Or(max(o.Threads, 0), runtime.GOMAXPROCS(0)) }

func (o *Options) memory() int { return cmp.Or(max(o.Memory, 0), memory.Default()) }

func (o *Options) settings() exec.Settings {
	s := exec.Settings{Limits: table.DefaultLimits(), Memory: o.memory(), Spill: o.Spill}
	// Each core has some tens of batches on their way, which must fit in what steps do not reserve.
	const batchesPerThread, leastBytes = 128, 64 << 10
	s.Limits.Bytes = min(s.Limits.Bytes, max(s.Memory/o.threads()/batchesPerThread, leastBytes))
	s.Limits.Rows = cmp.Or(max(o.BatchRows, 0), s.Limits.Rows)
	return s
}

// Cache keeps a pipeline prepared between runs: its sources open, and those that
// steps join to loaded and indexed. Any of one engine's pipelines may share it,
// also at the same time. A local file is read again once its size or time has
// changed; remote data is not, for as long as it is kept.
type Cache struct{ items *cache.Cache }

// NewCache makes a cache that keeps about the given bytes of rows that no run is using.
// Those that a run uses count towards its [Options.Memory].
func NewCache(bytes int) *Cache { return &Cache{cache.New(bytes)} }

// Close frees what the cache holds, as soon as no run is using it.
func (c *Cache) Close() { c.items.Close() }
