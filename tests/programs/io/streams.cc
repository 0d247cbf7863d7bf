// Writes a file and the standard output through streams, and reads the file back.
#include <fstream>
#include <iostream>
#include <string>

int main()
{
    std::ofstream output("data-stream");
    for (int step = 0; step < 3000; step++)
        output << step / 7.0 << '\n';           // @lines
    output << std::string(100000, 'x') << '\n'; // @block
    output.close();
    std::ifstream input("data-stream");
    int lines = 0;
    for (std::string line; std::getline(input, line);) // @read
        lines++;
    std::cout << lines / 2.0 << '\n'; // @print
    return 0;
}
