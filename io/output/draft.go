package output

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gander-geo/gander/internal/diag"
	"github.com/gander-geo/gander/io/format"
)

// Draft is an output that many processes write aside, as a folder of parts for
// each layer, and that one of them then publishes.
type Draft struct {
	// ID tells the run's files from those of any other.
	ID string
	// Parts says how many parts each folder has, as [Layout.Folders] gives it.
	Parts map[string]int
}

// Folders turns the number of parts in each layer into that in each folder.
func (l *Layout) Folders(layers map[string]int, keep bool) (map[string]int, error) {
	if l.Format.Name != "parquet" {
		return nil, diag.Errorf("a cluster writes only GeoParquet").Hintf("end the output's path in .parquet")
	}
	parts := map[string]int{}
	for layer, count := range layers {
		parts[l.place(layer)] = count
	}
	return parts, l.checkParts(keep)
}

// hidden is the run's own folder, which lies beside those that it is for.
func (d Draft) hidden(home string) string {
	parent, _ := path.Split(home)
	return parent + ".parts-" + d.ID
}

func (d Draft) folderOf(home string) string { return d.hidden(home) + "/" + path.Base(home) }

func (d Draft) ending() string { return "-" + d.ID + ".parquet" }

// Check refuses to replace a folder that holds anything but parts.
func (d Draft) Check(ctx context.Context) error {
	return d.each(func(f folders, home string) error {
		names, err := f.list(ctx, home)
		if errors.Is(err, errNotFolder) {
			return nil // it is the output of a run on one machine
		}
		for _, name := range names {
			if name != format.Manifest && !strings.HasPrefix(name, partPrefix) && !strings.HasPrefix(name, ".") {
				return diag.Errorf("it would be replaced, but holds %s, which is not a part", name).Hintf("write to another path")
			}
		}
		return err
	})
}

// StartPart begins the files of one attempt at a task. Any that is complete will do.
func (d Draft) StartPart(l *Layout, target format.Target, index int) *Part {
	attempt := "-" + strings.ToLower(rand.Text()[:6])
	return l.newPart(target, func(layer string) string {
		home := l.place(layer)
		return d.folderOf(home) + "/" + partName(index, d.Parts[home]) + attempt + d.ending()
	})
}

// Publish puts each layer's folder in the place of the previous one, if every part is there.
func (d Draft) Publish(ctx context.Context) error {
	names := map[string][]string{}
	err := d.each(func(f folders, home string) error {
		present, err := f.list(ctx, d.folderOf(home))
		present = slices.DeleteFunc(present, func(name string) bool { return !strings.HasSuffix(name, d.ending()) })
		slices.Sort(present)
		for index := 0; index < d.Parts[home] && err == nil; index++ {
			name := partName(index, d.Parts[home])
			at, _ := slices.BinarySearch(present, name)
			if at == len(present) || !strings.HasPrefix(present[at], name) {
				return diag.Errorf("part %d of %d is missing", index+1, d.Parts[home]).
					Hintf("write to s3://, or to a folder that the driver and all executors share")
			}
			names[home] = append(names[home], present[at])
		}
		return err
	})
	if err == nil {
		err = d.Check(ctx)
	}
	if err == nil {
		err = d.each(func(f folders, home string) error {
			return f.publish(ctx, d.folderOf(home), home, names[home], partPrefix+"*"+d.ending()+"\n")
		})
	}
	if err != nil {
		return err
	}
	return d.Discard(ctx)
}

// Discard removes all that has been written aside.
func (d Draft) Discard(ctx context.Context) error {
	return d.each(func(f folders, home string) error {
		return f.removeAll(ctx, d.hidden(home))
	})
}

func (d Draft) each(do func(f folders, home string) error) error {
	for _, home := range slices.Sorted(maps.Keys(d.Parts)) {
		f, err := foldersOf(home)
		if err == nil {
			err = do(f, home)
			f.close()
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", home, err)
		}
	}
	return nil
}
