package manifest

// These limits keep a small file from costing much time or memory. docs/weir-yaml.md states them.
const (
	maxFileSize  = 1 << 20
	maxFiles     = 100
	maxTokens    = 30_000 // In one file. The YAML parser is quadratic in a mapping's size.
	maxKeyLength = 256
	maxDepth     = 32       // Of YAML, of chains, and of placeholders.
	maxNodes     = 100_000  // In one file, with its aliases expanded.
	maxApps      = 10_000   // In all streams, counting each use of a chain too.
	maxText      = 16 << 20 // Bytes that aliases, chains and placeholders may expand to.
)

// budget counts the bytes of text that loading has made.
type budget int

func (b *budget) spend(n int, on text) error {
	if *b += budget(n); *b > maxText {
		return on.at(0).errorf("aliases, processors and placeholders expand to more than the limit of %d MiB", maxText>>20)
	}
	return nil
}
