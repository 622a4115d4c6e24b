package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/backlot-testbed/backlot/internal/manifest"
)

// readFiles returns the objects of files, directories and, for -, standard input.
func readFiles(command *cobra.Command, paths []string) (all []manifest.Document, err error) {
	for _, path := range paths {
		var documents []manifest.Document
		if path == "-" {
			path = "standard input"
			documents, err = manifest.Read(path, command.InOrStdin())
		} else {
			documents, err = manifest.ReadPath(path)
		}
		if err != nil {
			return nil, err
		}
		if len(documents) == 0 {
			return nil, fmt.Errorf("%s holds no objects", path)
		}
		all = append(all, documents...)
	}
	return all, nil
}
