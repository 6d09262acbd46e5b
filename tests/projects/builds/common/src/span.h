#ifndef SPAN_H
#define SPAN_H

int span_holds(int low, int high, int value);
int span_width(int low, int high);

#endif
