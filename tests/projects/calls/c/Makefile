test: test_shapes tool
	./test_shapes
	sh test_tool.sh
test_shapes: test_shapes.o shapes.o
tool: tool.o shapes.o
