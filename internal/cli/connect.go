package cli

import (
	"cmp"
	"os"

	"github.com/weir/weir/internal/client"
)

func (c *cli) client() (*client.Client, error) {
	config := c.server
	config.URL = cmp.Or(config.URL, os.Getenv("WEIR_SERVER"), "http://localhost:9393")
	config.Token = os.Getenv("WEIR_TOKEN")
	return client.New(config)
}
