CONVERT_OBJS = $(addprefix pixfuse/, convert.o convert_color.o convert_geometry.o convert_side_data.o frames.o \
                 cursor_metadata.o cursor_text.o) scale_eval.o

OBJS-$(CONFIG_SCALE_CUDA_FILTER)   += pixfuse/scale_cuda.o $(CONVERT_OBJS)
OBJS-$(CONFIG_TONEMAP_CUDA_FILTER) += pixfuse/tonemap_cuda.o $(CONVERT_OBJS)
