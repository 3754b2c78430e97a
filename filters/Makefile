# FFmpeg's libavfilter/Makefile includes this. Each family of filters lists its objects in a .mak file beside it.
# PIXFUSE_CFLAGS, from the environment, reaches these filters and not the rest of FFmpeg.

ifdef CONFIG_LIBPIXFUSE
OBJS += pixfuse/link.o pixfuse/upload.o
include $(wildcard $(SRC_PATH)/libavfilter/pixfuse/*.mak)
STOCK_SCALE_CUDA = $(CONFIG_SCALE_CUDA_STOCK_FILTER)
libavfilter/pixfuse/%.o: CFLAGS += $(PIXFUSE_CFLAGS)
else
STOCK_SCALE_CUDA = $(CONFIG_SCALE_CUDA_FILTER)
endif

clean::
	$(RM) $(CLEANSUFFIXES:%=libavfilter/pixfuse/%)
