package secret

import "testing"

func TestNames(t *testing.T) {
	for name, want := range map[string]bool{
		"spring.datasource.password": true, "clientSecret": true, "API_KEY": true, "connection-string": true, "sasl.jaas.config": true,
		"key": false, "partition-key": false, "private-key-file": false,
	} {
		if IsName(name) != want {
			t.Errorf("IsName(%q) = %v", name, !want)
		}
	}
}

func TestURLsAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"'https://ada:p@ss@host/a?b=c'":         "'https://ada:******@host/a?b=c'",
		"https://host/x?sv=1&sig=abc%3D&n=2":    "https://host/x?sv=1&sig=******&n=2",
		"jdbc:x://host:5432;user=u;password=pw": "jdbc:x://host:5432;user=u;password=******",
		"http://host:8080/a@b":                  "http://host:8080/a@b",
	} {
		if got := Masker(InURL(text))(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSpellingsAndOverlaps(t *testing.T) {
	if got := Masker([]string{"it", "it's ok", ""})("'it''s ok' it%27s+ok"); got != "'******' ******" {
		t.Error(got)
	}
}
