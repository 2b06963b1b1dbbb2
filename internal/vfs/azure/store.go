package azure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"time"
	"unicode/utf8"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"

	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/object"
)

const (
	blockSize   = 4 << 20
	longestName = 1024
	copyPoll    = 250 * time.Millisecond
)

// A store has either a key or a signature.
type store struct {
	endpoint  *url.URL
	key       *blob.SharedKeyCredential
	signature url.Values
	http      *http.Client
	options   blockblob.ClientOptions
}

func (s *store) url(name object.Name, query url.Values) string {
	u := *s.endpoint
	u.Path, u.RawQuery = path.Join("/", u.Path, name.Bucket, name.Key), query.Encode()
	return u.String()
}

// with runs a call on one blob.
func (s *store) with(name object.Name, call func(*blockblob.Client) error) (err error) {
	if !utf8.ValidString(name.Key) || utf8.RuneCountInString(name.Key) > longestName {
		return vfs.BadName(fmt.Sprintf("a blob's name is at most %d characters of UTF-8", longestName))
	}
	var client *blockblob.Client
	if s.key != nil {
		client, err = blockblob.NewClientWithSharedKeyCredential(s.url(name, nil), s.key, &s.options)
	} else {
		client, err = blockblob.NewClientWithNoCredential(s.url(name, s.signature), &s.options)
	}
	if err == nil {
		err = call(client)
	}
	return explain(err)
}

func (s *store) Stat(ctx context.Context, name object.Name) (info vfs.Info, err error) {
	err = s.with(name, func(c *blockblob.Client) error {
		got, err := c.GetProperties(ctx, nil)
		info = vfs.Info{Size: valueOf(got.ContentLength), ModTime: valueOf(got.LastModified), Dir: valueOf(got.Metadata["Hdi_isfolder"]) == "true"}
		return err
	})
	return info, err
}

func (s *store) Open(ctx context.Context, name object.Name, offset int64) (body io.ReadCloser, err error) {
	err = s.with(name, func(c *blockblob.Client) error {
		got, err := c.DownloadStream(ctx, &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: offset}})
		if reply, ok := errors.AsType[*azcore.ResponseError](err); ok && reply.StatusCode == http.StatusRequestedRangeNotSatisfiable {
			return io.EOF
		}
		body = got.Body
		return err
	})
	return body, err
}

// Put leaves nothing to abort: the service drops the blocks of an abandoned upload at the next commit, or after a week.
func (s *store) Put(ctx context.Context, name object.Name, content *io.SectionReader) error {
	return s.with(name, func(c *blockblob.Client) error {
		_, err := c.UploadStream(ctx, content, &blockblob.UploadStreamOptions{
			BlockSize: max(blockSize, content.Size()/blockblob.MaxBlocks+1), Concurrency: 4,
		})
		return err
	})
}

func (s *store) Copy(ctx context.Context, from, to object.Name) error {
	return s.with(to, func(c *blockblob.Client) error {
		started, err := c.StartCopyFromURL(ctx, s.url(from, s.signature), nil)
		status := valueOf(started.CopyStatus)
		for err == nil && status == blob.CopyStatusTypePending {
			time.Sleep(copyPoll)
			var got blob.GetPropertiesResponse
			got, err = c.GetProperties(ctx, nil)
			status = valueOf(got.CopyStatus)
		}
		if err == nil && status != blob.CopyStatusTypeSuccess {
			return fmt.Errorf("the copy ended as %q", status)
		}
		return err
	})
}

func (s *store) Remove(ctx context.Context, name object.Name) error {
	return s.with(name, func(c *blockblob.Client) error {
		_, err := c.Delete(ctx, nil)
		return err
	})
}

func valueOf[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

// explain leaves out the request's URL, which may hold a signature.
func explain(err error) error {
	if reply, ok := errors.AsType[*azcore.ResponseError](err); ok {
		if reply.StatusCode == http.StatusNotFound && reply.ErrorCode == "" {
			return fs.ErrNotExist
		}
		return object.Refusal(reply.StatusCode, reply.ErrorCode, http.StatusText(reply.StatusCode))
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%s: %w", failed.Op, failed.Err)
	}
	return err
}
