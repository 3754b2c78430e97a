# FFmpeg's libavfilter/Makefile includes this.
# PIXFUSE_CFLAGS, from the environment, reaches these filters and not the rest of FFmpeg.

PIXFUSE_METADATA = $(addprefix cursor/,metadata shape_text text)
PIXFUSE_CONVERT  = $(addprefix scale/convert_,color fields geometry hdr plan side_data transform warn) scale/convert $(PIXFUSE_METADATA)
PIXFUSE_OVERLAY  = $(addprefix overlay/,overlay_cuda blend formats position)
PIXFUSE_CURSOR   = $(addprefix cursor/,overlay_cursor_cuda effects folder overlay shapes theme xcursor) $(PIXFUSE_METADATA)
PIXFUSE_TRACK    = $(addprefix cursor/,track track_build track_parse track_play track_write cells columns table tabs) \
                   $(PIXFUSE_METADATA)
PIXFUSE_HOOKS    = auto_insert auto_transfer download link overlay_tags repack sw_format upload
PIXFUSE_CLI      = libavfilter/pixfuse/hooks/cli_input.o libavfilter/pixfuse/hooks/cli_output.o
pixfuse_converter = $(PIXFUSE_CONVERT:%=pixfuse/%.o) pixfuse/scale/$(1).o scale_eval.o

ifdef CONFIG_LIBPIXFUSE
OBJS                                      += $(PIXFUSE_HOOKS:%=pixfuse/hooks/%.o) pixfuse/common/frames.o
OBJS-$(CONFIG_SCALE_CUDA_FILTER)          += $(call pixfuse_converter,scale_cuda) pixfuse/scale/scale_options.o
OBJS-$(CONFIG_MULTISCALE_CUDA_FILTER)     += $(call pixfuse_converter,multiscale_cuda) pixfuse/scale/scale_options.o
OBJS-$(CONFIG_XSTACK_CUDA_FILTER)         += $(call pixfuse_converter,xstack_cuda) pixfuse/scale/xstack_layout.o framesync.o
OBJS-$(CONFIG_TONEMAP_CUDA_FILTER)        += $(call pixfuse_converter,tonemap_cuda)
OBJS-$(CONFIG_BWDIF_CUDA_FILTER)          += $(call pixfuse_converter,deinterlace_cuda)
OBJS-$(CONFIG_YADIF_CUDA_FILTER)          += $(call pixfuse_converter,deinterlace_cuda)
OBJS-$(CONFIG_TRANSPOSE_CUDA_FILTER)      += $(call pixfuse_converter,transpose_cuda)
OBJS-$(CONFIG_PAD_CUDA_FILTER)            += $(call pixfuse_converter,pad_cuda)
OBJS-$(CONFIG_COLORSPACE_CUDA_FILTER)     += $(call pixfuse_converter,colorspace_cuda)
OBJS-$(CONFIG_OVERLAY_CUDA_FILTER)        += $(PIXFUSE_OVERLAY:%=pixfuse/%.o) framesync.o
OBJS-$(CONFIG_OVERLAY_CURSOR_CUDA_FILTER) += $(PIXFUSE_CURSOR:%=pixfuse/%.o)
OBJS-$(CONFIG_CURSOR_TRACK_FILTER)        += $(PIXFUSE_TRACK:%=pixfuse/%.o)
OBJS-$(CONFIG_ALPHASRC_FILTER)            += pixfuse/subtitles/alphasrc.o
OBJS-ffmpeg                               += $(PIXFUSE_CLI)
$(PIXFUSE_CLI): | libavfilter/pixfuse/hooks/
libavfilter/pixfuse/%.o: CFLAGS += $(PIXFUSE_CFLAGS)

# The rest of FFmpeg's Makefile builds its own versions of these filters, which now have switches of their own.
$(foreach name,SCALE OVERLAY BWDIF YADIF TRANSPOSE PAD COLORSPACE, \
    $(eval CONFIG_$(name)_CUDA_FILTER := $(CONFIG_$(name)_CUDA_STOCK_FILTER)))
endif

clean::
	$(RM) $(CLEANSUFFIXES:%=libavfilter/pixfuse/*/%)
