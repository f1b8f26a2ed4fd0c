package formats

import _ "github.com/magicbyte/magicbyte/avro" // registers the language
