#!/usr/bin/env bash
# Draws docs/tonemap.png: generated HDR10 scenes, tone mapped by libplacebo and by scale_cuda.
# It needs PIXFUSE_LIBPLACEBO, as the tests do.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"
ffmpeg=${FFMPEG:-../scripts/ffmpeg}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# channel SKIN SKY SUN COOL HOT BIT: in linear BT.2020, where 1 is 203 nits. Each scene is 80 rows high.
channel() {
    local ball='max(0,1-pow(hypot(mod(X,72)-36,Y-40)/32,2))'
    local skin="0.01+$1*pow(3,floor(X/72)-1.3)*sqrt($ball)*(1.2-Y/80)"
    local sky="$2*(0.2+(Y-80)/70)+$3/(1+pow(hypot(X-140,Y-130)/12,2))"
    local heat='clip((Y-160)/80*(1.05+0.3*sin(X/9+Y/14)*sin(X/23))-abs(X-108)/150,0,1)'
    local fire="5*pow($heat,2)*($4+($5-$4)*pow($heat,2))"
    local neon="0.004+5*pow(2,(X/W-1)*6)*if(bitand(1+floor((Y-240)/13.4),$6),1,0.03)/(1+pow((mod(Y-240,13.4)-6.7)/2.5,2))"
    echo "min(4.92,if(lt(Y,80),$skin,if(lt(Y,160),$sky,if(lt(Y,240),$fire,$neon))))"
}

scenes="geq=r='$(channel 1 0.3 7 1 1 1)':g='$(channel 0.68 0.5 5 0.12 0.7 2)':b='$(channel 0.5 1 2 0.01 0.2 4)'"
"$ffmpeg" -v error -filter_complex "color=s=216x320:d=0.04,format=gbrpf32,$scenes,
    zscale=tin=linear:pin=2020:t=smpte2084:p=2020:m=2020_ncl:r=tv:npl=203,format=yuv444p10" -c:v ffv1 "$work/hdr.mkv"

VK_ICD_FILENAMES=$(echo "$PIXFUSE_LIBPLACEBO"/share/vulkan/icd.d/lvp_icd*.json) "$PIXFUSE_LIBPLACEBO/bin/ffmpeg" -v error \
    -init_hw_device vulkan -i "$work/hdr.mkv" -c:v ffv1 \
    -vf libplacebo=format=gbrp:colorspace=gbr:range=pc:color_primaries=bt709:color_trc=bt709:dithering=none "$work/theirs.mkv"

ours() { echo "hwupload_cuda,scale_cuda=format=gbrp:dither=none:$1,hwdownload,format=gbrp"; }
"$ffmpeg" -v error -y -i "$work/hdr.mkv" -i "$work/theirs.mkv" -filter_complex "[0]split=3[a][b][c];[1]format=gbrp[theirs];
    [a]$(ours peak_detect=1)[auto];[b]$(ours tonemap=bt2446a)[bt2446];[c]$(ours tonemap=bt2390)[bt2390];
    [theirs][auto][bt2446][bt2390]hstack=4" -pred mixed -frames:v 1 -update 1 tonemap.png
