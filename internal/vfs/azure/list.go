package azure

import (
	"context"
	"encoding/xml"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/object"
)

// listVersion is the first version of the service that can list names which XML cannot hold.
const listVersion = "2021-02-12"

// A page is a reply to List Blobs. The SDK's own call for that would link all of Apache Arrow into the binary.
type page struct {
	XMLName  xml.Name `xml:"EnumerationResults"`
	Blobs    []entry  `xml:"Blobs>Blob"`
	Prefixes []entry  `xml:"Blobs>BlobPrefix"`
	Next     string   `xml:"NextMarker"`
}

type entry struct {
	Name struct {
		Text    string `xml:",chardata"`
		Encoded bool   `xml:",attr"`
	}
	Size     int64  `xml:"Properties>Content-Length"`
	Modified string `xml:"Properties>Last-Modified"`
}

func (e entry) info() (info vfs.Info, err error) {
	info = vfs.Info{Name: e.Name.Text, Size: e.Size}
	if e.Name.Encoded {
		info.Name, err = url.PathUnescape(info.Name)
	}
	if err == nil && e.Modified != "" {
		info.ModTime, err = http.ParseTime(e.Modified)
	}
	return info, err
}

func (s *store) List(ctx context.Context, prefix object.Name) iter.Seq2[vfs.Info, error] {
	return func(yield func(vfs.Info, error) bool) {
		for marker, more := "", true; more; {
			p, err := s.page(ctx, prefix, marker)
			if err != nil {
				yield(vfs.Info{}, explain(err))
				return
			}
			for _, e := range append(p.Blobs, p.Prefixes...) {
				if !yield(e.info()) {
					return
				}
			}
			marker, more = p.Next, p.Next != ""
		}
	}
}

func (s *store) page(ctx context.Context, prefix object.Name, marker string) (p page, err error) {
	query, err := s.listSignature(prefix.Bucket)
	if err != nil {
		return p, err
	}
	maps.Copy(query, url.Values{"restype": {"container"}, "comp": {"list"}, "delimiter": {"/"}, "prefix": {prefix.Key}})
	if marker != "" {
		query.Set("marker", marker)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url(object.Name{Bucket: prefix.Bucket}, query), nil)
	if err != nil {
		return p, err
	}
	request.Header.Set("x-ms-version", listVersion)
	reply, err := s.http.Do(request)
	if err != nil {
		return p, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return p, runtime.NewResponseError(reply)
	}
	err = xml.NewDecoder(reply.Body).Decode(&p)
	return p, err
}

// listSignature returns the user's signature, or makes one from the key that allows only listing, and briefly.
func (s *store) listSignature(container string) (url.Values, error) {
	if s.key == nil {
		return maps.Clone(s.signature), nil
	}
	const clockSkew = 15 * time.Minute
	signed, err := sas.BlobSignatureValues{
		Version: listVersion, ContainerName: container, Permissions: "l",
		StartTime: time.Now().UTC().Add(-clockSkew), ExpiryTime: time.Now().UTC().Add(clockSkew),
	}.SignWithSharedKey(s.key)
	if err != nil {
		return nil, err
	}
	return url.ParseQuery(signed.Encode())
}
