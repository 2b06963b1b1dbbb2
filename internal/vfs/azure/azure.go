// Package azure is the file system of Azure Blob Storage.
package azure

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"

	"github.com/weir/weir/app"
	"github.com/weir/weir/internal/vfs"
	"github.com/weir/weir/internal/vfs/object"
)

// Options say where a storage account is and how to sign requests.
type Options struct {
	Container        string     `opt:"container" also:"container-name,spring.cloud.azure.storage.blob.container-name" doc:"Container, which must exist. Without it, the directory's first segment is the container."`
	ConnectionString app.Secret `opt:"connection-string" also:"spring.cloud.azure.storage.blob.connection-string" doc:"Account's connection string, which stands for the next four options."`
	Account          string     `opt:"account-name" also:"spring.cloud.azure.storage.blob.account-name" doc:"Storage account."`
	AccountKey       app.Secret `opt:"account-key" also:"spring.cloud.azure.storage.blob.account-key" doc:"Account's key."`
	SAS              app.Secret `opt:"sas-token" also:"spring.cloud.azure.storage.blob.sas-token" doc:"Shared access signature, instead of the key."`
	Endpoint         string     `opt:"endpoint" also:"spring.cloud.azure.storage.blob.endpoint" doc:"URL of the blob service. By default https://ACCOUNT.blob.core.windows.net."`
	vfs.Remote
}

// Connect implements [vfs.Connector].
func (o Options) Connect() (vfs.FS, error) {
	parts := map[string]string{}
	for part := range strings.SplitSeq(string(o.ConnectionString), ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		parts[strings.ToLower(name)] = value
	}
	account, address := cmp.Or(o.Account, parts["accountname"]), cmp.Or(o.Endpoint, parts["blobendpoint"])
	if address == "" && account == "" {
		return nil, app.Invalidf("", "give --account-name or --endpoint, or a --connection-string that has either")
	}
	if address == "" {
		address = cmp.Or(parts["defaultendpointsprotocol"], "https") + "://" + account + ".blob." + cmp.Or(parts["endpointsuffix"], "core.windows.net")
	}
	endpoint, err := object.Endpoint(address)
	if err != nil {
		return nil, err
	}
	transport := object.NewTransport(o.Patience())
	s := &store{endpoint: endpoint, http: &http.Client{Transport: transport}}
	s.options.Transport = s.http
	s.options.Retry = policy.RetryOptions{MaxRetries: 1, RetryDelay: 200 * time.Millisecond}

	key, sas := cmp.Or(string(o.AccountKey), parts["accountkey"]), cmp.Or(string(o.SAS), parts["sharedaccesssignature"])
	switch {
	case sas != "":
		if s.signature, err = url.ParseQuery(strings.TrimPrefix(sas, "?")); err != nil || !s.signature.Has("sig") {
			return nil, app.Invalidf("sas-token", "the shared access signature must be a query with sig= in it")
		}
	case key != "" && account != "":
		if s.key, err = blob.NewSharedKeyCredential(account, key); err != nil {
			return nil, app.Invalidf("account-key", "the account key is not base64")
		}
	default:
		return nil, app.Invalidf("", "no credentials: give --account-name with --account-key, or --sas-token, or --connection-string")
	}
	return &object.FS{Store: s, URL: endpoint.String() + "/", Root: o.Container, Transport: transport}, nil
}
