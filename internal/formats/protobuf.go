package formats

import _ "github.com/magicbyte/magicbyte/protobuf" // registers its language
