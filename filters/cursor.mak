CURSOR_OBJS = pixfuse/cursor_metadata.o pixfuse/cursor_text.o

OBJS-$(CONFIG_CURSOR_TRACK_FILTER)        += $(CURSOR_OBJS) $(addprefix pixfuse/, cursor_track.o cursor_track_parse.o \
                                               cursor_track_play.o cursor_track_write.o)
OBJS-$(CONFIG_OVERLAY_CURSOR_CUDA_FILTER) += $(CURSOR_OBJS) $(addprefix pixfuse/, overlay_cursor_cuda.o cursor_effects.o \
                                               cursor_overlay.o cursor_shapes.o cursor_theme.o cursor_xcursor.o frames.o)
