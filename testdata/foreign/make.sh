#!/bin/sh
# Writes files.zip: the town's streets, in formats that gander reads but cannot write.
set -e
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
for suffix in gdb gml kml kmz gpx dxf tab mif dgn sqlite ods gmt jml; do
	mkdir $suffix
	case $suffix in
	gdb) options='-f OpenFileGDB' ;;
	gpx) options='-dsco GPX_USE_EXTENSIONS=YES' ;;
	dxf | dgn) options=-skipfailures ;; # they have no columns
	*) options= ;;
	esac
	ogr2ogr $options -t_srs EPSG:4326 -nln data $suffix/data.$suffix "$here/../town/data/streets.geojson"
done
rm -f "$here/files.zip"
python3 -m zipfile -c "$here/files.zip" ./*
