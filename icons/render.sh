#!/bin/sh
# Renders icon.svg in the formats that the bundler wants. Needs rsvg-convert, ImageMagick and Pillow.
set -eu
cd "$(dirname "$0")"

# Tauri accepts only 8-bit RGBA, which PNG32 forces.
render() { rsvg-convert -w "$1" -h "$1" icon.svg | convert - -strip "PNG32:$2"; }

render 32 32x32.png
render 128 128x128.png
render 256 128x128@2x.png
render 512 icon.png
convert icon.png -define icon:auto-resize=32,16,24,48,64,256 icon.ico
# ImageMagick cannot write ICNS.
rsvg-convert -w 1024 -h 1024 icon.svg |
  python3 -c 'import sys; from PIL import Image; Image.open(sys.stdin.buffer).save("icon.icns")'
