# FFmpeg's libavfilter/Makefile includes this.
# PIXFUSE_CFLAGS, from the environment, reaches these filters and not the rest of FFmpeg.

PIXFUSE_METADATA = cursor_metadata cursor_shape_text cursor_text
PIXFUSE_CONVERT  = convert convert_color convert_geometry convert_side_data convert_warn $(PIXFUSE_METADATA)
PIXFUSE_OVERLAY  = overlay_cursor_cuda cursor_effects cursor_overlay cursor_shapes cursor_theme cursor_xcursor \
                   $(PIXFUSE_METADATA)
PIXFUSE_TRACK    = cursor_track cursor_track_build cursor_track_parse cursor_track_play cursor_track_write \
                   cursor_cells cursor_columns cursor_table cursor_tabs $(PIXFUSE_METADATA)
PIXFUSE_HOOKS    = auto_insert download link overlay_tags repack sw_format upload
PIXFUSE_CLI      = libavfilter/pixfuse/hooks/cli_input.o libavfilter/pixfuse/hooks/cli_output.o

ifdef CONFIG_LIBPIXFUSE
OBJS                                      += $(PIXFUSE_HOOKS:%=pixfuse/hooks/%.o) pixfuse/frames.o
OBJS-$(CONFIG_SCALE_CUDA_FILTER)          += $(PIXFUSE_CONVERT:%=pixfuse/%.o) pixfuse/scale_cuda.o scale_eval.o
OBJS-$(CONFIG_TONEMAP_CUDA_FILTER)        += $(PIXFUSE_CONVERT:%=pixfuse/%.o) pixfuse/tonemap_cuda.o scale_eval.o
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
	$(RM) $(CLEANSUFFIXES:%=libavfilter/pixfuse/%) $(CLEANSUFFIXES:%=libavfilter/pixfuse/hooks/%)
