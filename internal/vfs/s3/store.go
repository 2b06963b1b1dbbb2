package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/object"
)

const (
	// singlePart is the largest object that the client uploads in one request.
	singlePart = 16 << 20
	// singleCopy is the largest object that S3 copies in one request.
	singleCopy = 5 << 30
	// abortTime is how long a failed upload may delay its caller to clear its parts away.
	abortTime = 3 * time.Second
)

type store struct{ client *minio.Client }

func infoOf(o minio.ObjectInfo) vfs.Info {
	return vfs.Info{Name: o.Key, Size: o.Size, ModTime: o.LastModified}
}

func (s store) List(ctx context.Context, prefix object.Name) iter.Seq2[vfs.Info, error] {
	return func(yield func(vfs.Info, error) bool) {
		for o := range s.client.ListObjectsIter(ctx, prefix.Bucket, minio.ListObjectsOptions{Prefix: prefix.Key}) {
			if !yield(infoOf(o), explain(o.Err)) {
				return
			}
		}
	}
}

func (s store) Stat(ctx context.Context, name object.Name) (vfs.Info, error) {
	o, err := s.client.StatObject(ctx, name.Bucket, name.Key, minio.StatObjectOptions{})
	return infoOf(o), explain(err)
}

func (s store) Open(ctx context.Context, name object.Name, offset int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	if offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	body, _, _, err := minio.Core{Client: s.client}.GetObject(ctx, name.Bucket, name.Key, options)
	if minio.ToErrorResponse(err).StatusCode == http.StatusRequestedRangeNotSatisfiable {
		return nil, io.EOF
	}
	return body, explain(err)
}

// Put aborts the multipart uploads of its key that were abandoned, which cost money until then.
// A user who may not list uploads can still put.
func (s store) Put(ctx context.Context, name object.Name, content *io.SectionReader) error {
	if err := s3utils.CheckValidObjectName(name.Key); err != nil {
		return vfs.BadName(err.Error())
	}
	multipart := content.Size() > singlePart
	if multipart {
		_ = s.client.RemoveIncompleteUpload(ctx, name.Bucket, name.Key)
	}
	_, err := s.client.PutObject(ctx, name.Bucket, name.Key, content, content.Size(), minio.PutObjectOptions{})
	if err != nil && multipart {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTime)
		defer cancel()
		_ = s.client.RemoveIncompleteUpload(ctx, name.Bucket, name.Key)
	}
	return explain(err)
}

func (s store) Copy(ctx context.Context, from, to object.Name) error {
	info, err := s.Stat(ctx, from)
	if err != nil {
		return err
	}
	source := minio.CopySrcOptions{Bucket: from.Bucket, Object: from.Key}
	target := minio.CopyDestOptions{Bucket: to.Bucket, Object: to.Key}
	var copied minio.UploadInfo
	if info.Size > singleCopy {
		copied, err = s.client.ComposeObject(ctx, target, source)
	} else {
		copied, err = s.client.CopyObject(ctx, target, source)
	}
	if err == nil && copied.ETag == "" {
		return errors.New("the store did not finish the copy") // which it answers with 200 all the same
	}
	return explain(err)
}

// Remove looks first, since S3 does not say that a key was missing.
func (s store) Remove(ctx context.Context, name object.Name) error {
	if _, err := s.Stat(ctx, name); err != nil {
		return err
	}
	return explain(s.client.RemoveObject(ctx, name.Bucket, name.Key, minio.RemoveObjectOptions{}))
}

func explain(err error) error {
	if reply := minio.ToErrorResponse(err); reply.Code != "" {
		return object.Refusal(reply.StatusCode, reply.Code, reply.Message)
	}
	return err
}
