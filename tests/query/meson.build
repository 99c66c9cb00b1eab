modules = ['queries']
