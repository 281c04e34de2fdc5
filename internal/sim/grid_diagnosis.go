package sim

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

func init() {
	read(cloudbroker, "grid/getDiagnosis", "gid!:int", getDiagnosis).getSince(V42)
	read(cloudbroker, "grid/getBackup", "gid!:int", getBackup).getSince(V42)
}

func getDiagnosis(c *call) (any, error) {
	grid, err := c.grid("gid")
	if err != nil {
		return nil, err
	}
	summary := fmt.Sprintf("Simulated diagnosis of grid %d (%s), API %s\n", grid.ID, grid.Name, c.version)
	for _, node := range c.Nodes.Where(func(n *Node) bool { return n.Grid == grid }) {
		summary += fmt.Sprintf("node %d %s %s\n", node.ID, node.Name, node.Status)
	}
	return c.gridArchive("diagnosis", summary), nil
}

func getBackup(c *call) (any, error) {
	grid, err := c.grid("gid")
	if err != nil {
		return nil, err
	}
	return c.gridArchive("backup",
		fmt.Sprintf("Simulated backup of grid %d (%s)\n%s\n", grid.ID, grid.Name, grid.Settings)), nil
}

func (c *call) gridArchive(folder, summary string) stream {
	// The stream runs after the cloud is unlocked, so it gets copies.
	size, now := c.DiagnosisSize, c.now
	return func(w io.Writer) error { return writeArchive(w, folder, summary, size, now) }
}

func writeArchive(w io.Writer, folder, summary string, noise int64, at time.Time) error {
	zipped, err := gzip.NewWriterLevel(w, gzip.NoCompression) // noise would not shrink, and trying is slow
	if err != nil {
		return err
	}
	archive := tar.NewWriter(zipped)
	for _, file := range []struct {
		name    string
		size    int64
		content io.Reader
	}{
		{folder + "/summary.txt", int64(len(summary)), strings.NewReader(summary)},
		{folder + "/dump.bin", noise, rand.NewChaCha8([32]byte{})},
	} {
		if err := archive.WriteHeader(&tar.Header{Name: file.name, Size: file.size, Mode: 0o600,
			ModTime: at}); err != nil {
			return err
		}
		if _, err := io.CopyN(archive, file.content, file.size); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return zipped.Close()
}
