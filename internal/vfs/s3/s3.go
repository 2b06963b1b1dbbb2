// Package s3 is the file system of Amazon S3 and the stores that speak its protocol.
package s3

import (
	"cmp"
	"net/http"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/object"
)

// Options say where an S3 store is and how to sign requests.
type Options struct {
	Bucket       string     `opt:"bucket" doc:"Bucket, which must exist. Without it, the directory's first segment is the bucket."`
	Endpoint     string     `opt:"endpoint" also:"endpoint-url,s3.common.endpoint-url,spring.cloud.aws.s3.endpoint,spring.cloud.aws.endpoint" doc:"URL of a store other than Amazon's."`
	Region       string     `opt:"region" also:"spring.cloud.aws.region.static,cloud.aws.region.static" doc:"Bucket's region. By default AWS_REGION, else the store is asked."`
	AccessKey    app.Secret `opt:"access-key" also:"spring.cloud.aws.credentials.access-key,cloud.aws.credentials.access-key" doc:"Access key's id. By default the keys come from the AWS environment variables or ~/.aws/credentials."`
	SecretKey    app.Secret `opt:"secret-key" also:"spring.cloud.aws.credentials.secret-key,cloud.aws.credentials.secret-key" doc:"Access key's secret."`
	SessionToken app.Secret `opt:"session-token" doc:"Token that goes with temporary keys."`
	InstanceRole bool       `opt:"instance-profile" also:"spring.cloud.aws.credentials.instance-profile,cloud.aws.credentials.instance-profile" doc:"Use the role of the EC2 instance, ECS task or Kubernetes service account instead of keys."`
	PathStyle    *bool      `opt:"path-style-access" also:"s3.common.path-style-access,spring.cloud.aws.s3.path-style-access-enabled" doc:"Put the bucket in the URL's path instead of its host. By default that depends on the endpoint."`
	vfs.Remote
}

// Connect implements [vfs.Connector].
func (o Options) Connect() (vfs.FS, error) {
	endpoint, err := object.Endpoint(cmp.Or(o.Endpoint, "https://s3.amazonaws.com"))
	if err != nil {
		return nil, err
	}
	if endpoint.Path != "" {
		return nil, app.Invalidf("endpoint", "the endpoint cannot have a path; name the bucket with --bucket")
	}
	if bucket, _, _ := strings.Cut(o.Bucket, "/"); o.Bucket != "" {
		if err := s3utils.CheckValidBucketName(bucket); err != nil {
			return nil, app.Invalidf("bucket", "%q: %w", o.Bucket, err)
		}
	}
	files := &object.FS{URL: "s3://", Root: o.Bucket, Transport: object.NewTransport(o.Patience())}
	if o.Endpoint != "" {
		files.URL = endpoint.String() + "/"
	}
	settings := &minio.Options{
		Secure: endpoint.Scheme == "https", Transport: files.Transport, MaxRetries: 2,
		Region: cmp.Or(o.Region, os.Getenv("AWS_REGION")),
	}
	if settings.Creds, err = o.credentials(files.Transport); err != nil {
		return nil, err
	}
	if o.PathStyle != nil {
		if settings.BucketLookup = minio.BucketLookupDNS; *o.PathStyle {
			settings.BucketLookup = minio.BucketLookupPath
		}
	}
	client, err := minio.New(endpoint.Host, settings)
	if err != nil {
		return nil, app.Invalidf("endpoint", "%w", err)
	}
	files.Store = store{client}
	return files, nil
}

// credentials asks the machine's metadata service only when told to, so that a forgotten key is a plain error.
func (o Options) credentials(transport http.RoundTripper) (*credentials.Credentials, error) {
	hasKeys := o.AccessKey != "" || o.SecretKey != ""
	switch {
	case hasKeys && o.InstanceRole:
		return nil, app.Invalidf("instance-profile", "give keys or --instance-profile, not both")
	case hasKeys && (o.AccessKey == "" || o.SecretKey == ""):
		return nil, app.Invalidf("", "--access-key and --secret-key go together")
	case hasKeys:
		return credentials.NewStaticV4(string(o.AccessKey), string(o.SecretKey), string(o.SessionToken)), nil
	case o.InstanceRole:
		return credentials.New(&credentials.IAM{Client: &http.Client{Transport: transport}}), nil
	}
	local := credentials.NewChainCredentials([]credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}})
	if keys, err := local.GetWithContext(nil); err != nil || keys.AccessKeyID == "" {
		return nil, app.Invalidf("", "no credentials: give --access-key and --secret-key, or --instance-profile=true, "+
			"or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return local, nil
}
