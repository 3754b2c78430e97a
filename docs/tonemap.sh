#!/usr/bin/env bash
# Draws docs/tonemap.png: a generated HDR10 scene, tone mapped by scale_cuda and by FFmpeg's software filters.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"

# channel SKY SUN BIT: in linear light, where 1 is 203 nits. Above is a sunset, and below are ramps up to 1000 nits.
channel() {
    local glow='1/(1+pow(hypot(X-140,Y-60)/16,2))' hill='gt(Y,84+8*sin(X/23)+4*sin(X/7))'
    local ramp="4.92*pow(2,(X/W-1)*8)*if(bitand(1+floor((Y-110)/8),$3),1,0.06)"
    echo "if(lt(Y,110),if($hill,$1*0.04+$2*0.004,min(4.92,$1*(0.1+Y/160)+$2*$glow)),$ramp)"
}

scene="color=s=220x166:d=0.04,format=gbrpf32,geq=r='$(channel 0.4 6 1)':g='$(channel 0.5 4 2)':b='$(channel 0.9 1.2 4)'"
hdr10="zscale=tin=linear:pin=709:t=smpte2084:p=2020:m=2020_ncl:r=tv:npl=203,format=yuv444p10"
ours() { echo "hwupload_cuda,scale_cuda=format=gbrp:dither=none:out_transfer=bt709:out_primaries=bt709:tonemap=$1,hwdownload,format=gbrp"; }
theirs="zscale=t=linear:npl=203,format=gbrpf32,zscale=p=709,tonemap=hable:desat=0:peak=4.92,zscale=t=709,format=gbrp"

"${FFMPEG:-../scripts/ffmpeg}" -v error -y -filter_complex "$scene,$hdr10,split=4[a][b][c][d];
    [a]$(ours clip)[clip];[b]$(ours bt2390)[bt2390];[c]$(ours hable)[hable];[d]${theirs}[cpu];
    [clip][bt2390][hable][cpu]hstack=4" -pred mixed -frames:v 1 -update 1 tonemap.png
