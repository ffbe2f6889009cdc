package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/reference"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/testdata/town"
)

func newTutorialCommand() *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:   "tutorial [FOLDER]",
		Short: "Write a sample town, and pipelines to try on it",
		Long: "Write a small sample town into FOLDER, or the current folder, with first.yaml,\n" +
			"a short pipeline, and tutorial.yaml, which has an example of every step.",
		Example: "  gander tutorial town\n  gander run -C town first.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			folder := filepath.Clean(strings.Join(args, ""))
			if err := writeTutorial(folder, force); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote the sample town to %s. In that folder, try:\n"+
				"  gander run first.yaml       a short pipeline\n"+
				"  gander run tutorial.yaml    an example of every step\n", folder)
			return nil
		}),
	}
	command.Flags().BoolVar(&force, "force", false, "replace the tutorial's files if they exist")
	return command
}

// writeTutorial writes nothing if, without force, any of its files exists.
func writeTutorial(folder string, force bool) error {
	files := map[string][]byte{"tutorial.yaml": []byte(tutorialPipelines(engine.Builtins().Steps))}
	err := fs.WalkDir(town.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = town.Files.ReadFile(name)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil && !force {
			return fmt.Errorf("%s exists; choose another folder, or replace it with --force", filepath.Join(folder, name))
		}
	}
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func tutorialPipelines(steps []step.Definition) string {
	var text strings.Builder
	text.WriteString(`# An example of every step, on the invented town of Greylag. Each pipeline
# writes a layer of tutorial.gpkg that is named after its step.
#
#   gander run tutorial.yaml    runs them all
#   gander help STEP            explains a step and its keys
name: tutorial
output: tutorial.gpkg
pipelines:
`)
	for _, group := range reference.ByGroup(steps, func(d step.Definition) string { return d.Group }) {
		fmt.Fprintf(&text, "\n  # ---- %s ----\n", group[0].Group)
		for _, d := range slices.DeleteFunc(group, func(d step.Definition) bool { return d.Example.Online }) {
			flow := strings.ReplaceAll(town.Flow(d.Example), "\n", "\n    ")
			fmt.Fprintf(&text, "\n  # %s\n  - name: %s\n    description: %q\n    %slayer: %s\n", d.Summary, d.Name, d.Example.About, flow, d.Name)
		}
	}
	return text.String()
}
