#version 450

// It touches no memory, so its dispatches need no barrier between them.
layout(local_size_x = 1) in;

void main()
{
}
