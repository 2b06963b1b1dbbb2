package source

import (
	"errors"
	"strconv"

	"golang.org/x/sys/unix"
)

// identify returns what a local file keeps when it is renamed, and when it was created if that is known.
// The time tells it from an earlier file that had its inode.
func identify(path string) (id string, born int64) {
	var info unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO|unix.STATX_BTIME, &info); errors.Is(err, unix.ENOENT) {
		return "", 0
	} else if err != nil {
		return path, 0
	}
	if info.Mask&unix.STATX_BTIME != 0 {
		born = info.Btime.Sec*1e9 + int64(info.Btime.Nsec)
	}
	return strconv.FormatUint(info.Ino, 36) + "." + strconv.FormatInt(born, 36), born
}

// isShared reports whether other machines can change dir, of which the kernel would not tell.
func isShared(dir string) bool {
	var info unix.Statfs_t
	if unix.Statfs(dir, &info) != nil {
		return false
	}
	switch uint32(info.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC, unix.CEPH_SUPER_MAGIC:
		return true
	}
	return false
}
