package harness

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/internal/app"
)

// newDataDir is a data folder as a first start leaves it. Copying one takes far less than running the migrations.
func newDataDir(t *testing.T) string {
	template, err := templateDataDir()
	expect.NoError(t, err)
	dir := t.TempDir()
	files, err := os.ReadDir(template)
	expect.NoError(t, err)
	for _, file := range files {
		info, err := file.Info()
		expect.NoError(t, err)
		content, err := os.ReadFile(filepath.Join(template, file.Name()))
		expect.NoError(t, err)
		expect.NoError(t, os.WriteFile(filepath.Join(dir, file.Name()), content, info.Mode()))
	}
	return dir
}

var templateDataDir = sync.OnceValues(func() (string, error) {
	config := app.Defaults()
	config.DataDir = filepath.Join(buildDir, "data")
	console, err := app.Start(context.Background(), config)
	if err != nil {
		return "", err
	}
	return config.DataDir, console.Close()
})
