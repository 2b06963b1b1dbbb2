package vfs

import (
	"io/fs"
	"slices"
	"strings"
)

// InfoOf converts the standard library's description of a file.
func InfoOf(info fs.FileInfo) Info {
	return Info{Name: info.Name(), Size: info.Size(), ModTime: info.ModTime(), Dir: info.IsDir()}
}

// Listing sorts what a server listed, and drops any name that would lead out of the directory.
func Listing(infos []Info) []Info {
	infos = slices.DeleteFunc(infos, func(info Info) bool {
		return info.Name == "" || info.Name == "." || info.Name == ".." || strings.Contains(info.Name, "/")
	})
	slices.SortFunc(infos, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return infos
}
