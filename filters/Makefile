# FFmpeg's libavfilter/Makefile includes this.
# PIXFUSE_CFLAGS, from the environment, reaches these filters and not the rest of FFmpeg.

PIXFUSE_METADATA = $(addprefix cursor/,metadata shape_text text)
PIXFUSE_CONVERT  = $(addprefix scale/,convert convert_color convert_geometry convert_plan convert_side_data convert_warn) \
                   $(PIXFUSE_METADATA)
PIXFUSE_OVERLAY  = $(addprefix cursor/,overlay_cursor_cuda effects overlay shapes theme xcursor) $(PIXFUSE_METADATA)
PIXFUSE_TRACK    = $(addprefix cursor/,track track_build track_parse track_play track_write cells columns table tabs) \
                   $(PIXFUSE_METADATA)
PIXFUSE_HOOKS    = auto_insert download link overlay_tags repack sw_format upload
PIXFUSE_CLI      = libavfilter/pixfuse/hooks/cli_input.o libavfilter/pixfuse/hooks/cli_output.o

ifdef CONFIG_LIBPIXFUSE
OBJS                                      += $(PIXFUSE_HOOKS:%=pixfuse/hooks/%.o) pixfuse/common/frames.o
OBJS-$(CONFIG_SCALE_CUDA_FILTER)          += $(PIXFUSE_CONVERT:%=pixfuse/%.o) pixfuse/scale/scale_cuda.o scale_eval.o
OBJS-$(CONFIG_TONEMAP_CUDA_FILTER)        += $(PIXFUSE_CONVERT:%=pixfuse/%.o) pixfuse/scale/tonemap_cuda.o scale_eval.o
OBJS-$(CONFIG_OVERLAY_CURSOR_CUDA_FILTER) += $(PIXFUSE_OVERLAY:%=pixfuse/%.o)
OBJS-$(CONFIG_CURSOR_TRACK_FILTER)        += $(PIXFUSE_TRACK:%=pixfuse/%.o)
OBJS-ffmpeg                               += $(PIXFUSE_CLI)
$(PIXFUSE_CLI): | libavfilter/pixfuse/hooks/
STOCK_SCALE_CUDA = $(CONFIG_SCALE_CUDA_STOCK_FILTER)
libavfilter/pixfuse/%.o: CFLAGS += $(PIXFUSE_CFLAGS)
else
STOCK_SCALE_CUDA = $(CONFIG_SCALE_CUDA_FILTER)
endif

clean::
	$(RM) $(CLEANSUFFIXES:%=libavfilter/pixfuse/*/%)
