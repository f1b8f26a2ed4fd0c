package formats

import _ "github.com/magicbyte/magicbyte/jsonschema" // registers the language
