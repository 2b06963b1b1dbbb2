package object

import (
	"fmt"
	"io/fs"
	"net/http"

	"github.com/weir/weir/internal/vfs"
)

// Refusal turns a store's answer into an error. A missing bucket is not [fs.ErrNotExist]:
// it is a mistake or an outage, and must not pass for a file that has gone.
func Refusal(status int, code, message string) error {
	switch code {
	case "NoSuchKey", "BlobNotFound":
		return fs.ErrNotExist
	case "KeyTooLongError":
		return vfs.BadName(message)
	}
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return fmt.Errorf("%w: %d %s: %s", fs.ErrPermission, status, code, message)
	}
	return fmt.Errorf("%d %s: %s", status, code, message)
}
