//go:build integration

package jsonscan

import (
	"os"
	"path/filepath"
	"testing"
)

// The folder holds JSONTestSuite's documents that every parser must accept. It lies beside the repository.
const acceptedFolder = "../../../../shared/data/json-accepted"

func TestAcceptsJSONTestSuite(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(acceptedFolder, "*.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no documents in %s (%v)", acceptedFolder, err)
	}
	s := NewScanner(pathsOf(nil, []Step{Index(0)}, []Step{Key("a")}))
	for _, file := range files {
		doc, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if err := Validate(doc); err != nil {
			t.Errorf("%s: %v", filepath.Base(file), err)
		}
		checkDocument(t, s, doc)
	}
}
