package control

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/weir/weir/internal/privatefile"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/vfs"
)

// Backup writes a consistent copy of the server as a tar.gz. It holds the key, unless that is in [KeyVariable].
func (s *Server) Backup(w io.Writer) error {
	dir := string(s.data.Dir)
	staging := filepath.Join(dir, stagingPrefix+rand.Text())
	defer os.RemoveAll(staging)
	err := s.change(func() error {
		if err := os.Mkdir(staging, 0o700); err != nil {
			return err
		}
		return s.deployer.Quiesce(func() error {
			return errors.Join(s.control.Snapshot(staging), s.data.Snapshot(staging), s.data.Dir.CopyHeld(staging))
		})
	})
	if err == nil && os.Getenv(KeyVariable) == "" {
		err = os.Link(filepath.Join(dir, keyFile), filepath.Join(staging, keyFile))
	}
	if err != nil {
		return err
	}
	compressed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
	archive := tar.NewWriter(compressed)
	// Without its end, a copy that failed cannot pass for a whole one.
	if err := archive.AddFS(os.DirFS(staging)); err != nil {
		return err
	}
	return cmp.Or(archive.Close(), compressed.Close())
}

// stagingPrefix starts the name of a directory that a backup or a restore works in.
const stagingPrefix = ".staging-"

// Restore makes the server of a data directory from a backup, whole or not at all.
func Restore(dataDir string, backup io.Reader) error {
	dir := store.ServerDir(dataDir)
	if dir.Exists() {
		return fmt.Errorf("%s has a server already; restore into another --data-dir, or move that directory away", dir)
	}
	if err := vfs.MkdirAll(dataDir, 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dataDir, stagingPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := unpack(backup, staging); err != nil {
		return fmt.Errorf("this is not a whole backup of weir: %w", err)
	}
	if !store.Dir(staging).Exists() {
		return errors.New("this is not a backup of weir: it has no store")
	}
	// The store comes last, as it is what makes the directory a server's. Other files there, such as its users, stay.
	entries, err := os.ReadDir(staging)
	if err = cmp.Or(err, vfs.MkdirAll(string(dir), 0o700)); err != nil {
		return err
	}
	for _, entry := range entries { // in the order of their names
		if err := cmp.Or(os.Rename(filepath.Join(staging, entry.Name()), filepath.Join(string(dir), entry.Name())), vfs.SyncDir(string(dir))); err != nil {
			return err
		}
	}
	return nil
}

func unpack(backup io.Reader, dir string) error {
	compressed, err := gzip.NewReader(backup)
	if err != nil {
		return err
	}
	for archive := tar.NewReader(compressed); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, compressed) // the checksum comes last
			return err
		case err != nil:
			return err
		case header.Typeflag == tar.TypeDir:
			continue
		case header.Typeflag != tar.TypeReg || !filepath.IsLocal(header.Name):
			return fmt.Errorf("its entry %.100q is not a plain file inside it", header.Name)
		}
		path := filepath.Join(dir, header.Name)
		fill := func(file *os.File) error { _, err := io.Copy(file, archive); return err }
		if err := cmp.Or(vfs.MkdirAll(filepath.Dir(path), 0o700), privatefile.Write(path, fill)); err != nil {
			return err
		}
	}
}
